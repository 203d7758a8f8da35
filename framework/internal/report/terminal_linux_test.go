package report_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wireproof/wireproof/framework/internal/report"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// onTerminal returns what Summary shows on a pseudo-terminal of 80 by 24.
func onTerminal(t *testing.T, run result.Run) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	fd := int(screen.Fd())
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	must(t, err)
	report.Summary(terminal, run, "out")
	must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // A closed terminal ends with EIO.
	must(t, screen.Close())
	return string(shown)
}

func TestASmallTerminalHasTheWholeFirstScreen(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	wantInOrder(t, plainText(onTerminal(t, withAllToSay())), allToSay...)
}

func TestSummaryOnATerminal(t *testing.T) {
	run := runOf()
	for i := range 50 {
		run.Specs = append(run.Specs, spec(fmt.Sprint("K-", i), result.Required, result.Failed))
	}
	for _, test := range []struct {
		noColor, term string
		colour        bool
	}{{"", "xterm", true}, {"1", "xterm", false}, {"", "dumb", false}} {
		t.Setenv("NO_COLOR", test.noColor)
		t.Setenv("TERM", test.term)
		got := onTerminal(t, run)
		if strings.Contains(got, "\x1b[") != test.colour || strings.Count(got, "\n") > 23 || !strings.Contains(got, "again: ") {
			t.Errorf("%+v: got\n%s", test, got)
		}
	}
}

package process

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const linesInError = 25

// How apt, debootstrap, kubeadm, the engines, micromamba and Go's compiler and runtime start the line that gives a cause.
var complaint = regexp.MustCompile(`^(E: |(\S+: )?(?i:error|critical|fatal|panic)\b|\S+\.go:\d+:\d+: )`)

// Explain puts a failed program's cause before err, and the end of what it printed after it.
// The cause is its first complaint, however early, or else its last line.
func Explain(err error, printed string) error {
	lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return err
	}
	cause := slices.IndexFunc(lines, complaint.MatchString)
	if cause < 0 {
		cause = len(lines) - 1
	}
	if len(lines) == 1 {
		return fmt.Errorf("%s\n%w", lines[cause], err)
	}
	return fmt.Errorf("%s\n%w\n%s", lines[cause], err, LastLines(strings.Join(lines, "\n"), linesInError))
}

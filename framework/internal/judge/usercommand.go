package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/process"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

// UserCommand puts an operator to work, as its own e2e tests do. It may be empty.
type UserCommand []string

// String names only the program, since any argument may be a secret.
func (c UserCommand) String() string {
	if len(c) > 1 {
		return filepath.Base(c[0]) + " (its arguments are left out)"
	}
	return filepath.Base(c[0])
}

// Run gives the command the cluster in $KUBECONFIG. All that it prints goes to standard error, since standard output is for a file.
// If it fails, the last of that is returned, fit for a report.
func (c UserCommand) Run(ctx context.Context, known *cluster.Facts) (string, error) {
	kubeconfig, err := filepath.Abs(known.Access.Kubeconfig)
	if err != nil {
		return "", err
	}
	if known.Access.Context != "" {
		// No variable names a context, and the user's file is not ours to change.
		dir, err := os.MkdirTemp("", "wireproof-context-")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		kubeconfig = filepath.Join(dir, "kubeconfig")
		if err := known.Access.WriteKubeconfig(kubeconfig); err != nil {
			return "", err
		}
	}
	known.Log.Sayf("running %s", c)
	command := process.Command(ctx, c[0], c[1:]...)
	command.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
	output := &safe.Writer{To: os.Stderr}
	var last tail
	both := io.MultiWriter(output, &last)
	command.Stdout, command.Stderr = both, both
	err = command.Run()
	_ = output.Flush()
	// The command has not failed if it only left a program running, which still holds its output.
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return c.forReport(withoutValuesOf(os.Environ(), string(last))), fmt.Errorf("the command failed: %w", err)
	}
	return "", nil
}

const (
	linesInReport = 20
	bytesInReport = 4 << 10
	// keptBytes is much more than a report shows, so that a credential is seen from its start.
	keptBytes = 256 << 10
)

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	*t = append(*t, more...)
	*t = (*t)[max(0, len(*t)-keptBytes):]
	return len(more), nil
}

// withoutValuesOf puts each variable's name in the place of its value, since the environment is how CI hands a command its secrets.
func withoutValuesOf(environment []string, output string) string {
	// A shorter value, such as "true", is mostly in the output for another reason.
	const shortestSecret = 8
	names := map[string]string{}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestSecret {
				names[line] = "$" + name
			}
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, names[value])
	}
	return strings.NewReplacer(pairs...).Replace(output)
}

var plainWord = regexp.MustCompile(`[\pL\pN]+`)

// forReport leaves out credentials, and the arguments too: a shell's trace or a usage message repeats them.
func (c UserCommand) forReport(output string) string {
	const leftOut = "[argument]"
	var secrets []string
	for _, argument := range c[1:] {
		_, value, _ := strings.Cut(argument, "=")
		secrets = append(secrets, safe.Text(argument), safe.Text(value))
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		// A plain short word, such as "test", is left out only where it stands alone.
		if len(secret) > 7 || plainWord.FindString(secret) != secret {
			pairs = append(pairs, secret, leftOut)
		}
	}
	output = plainWord.ReplaceAllStringFunc(strings.NewReplacer(pairs...).Replace(safe.Text(output)), func(one string) string {
		if slices.Contains(secrets, one) {
			return leftOut
		}
		return one
	})
	output = process.LastLines(output, linesInReport)
	return strings.ToValidUTF8(output[max(0, len(output)-bytesInReport):], "")
}

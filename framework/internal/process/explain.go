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
func Explain(err error, printed string) error {
	lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return err
	}
	if len(lines) == 1 {
		return fmt.Errorf("%s\n%w", lines[0], err)
	}
	return fmt.Errorf("%s\n%w\n%s", cause(lines), err, LastLines(strings.Join(lines, "\n"), linesInError))
}

// cause is the first complaint, however early, or else the last line of several words. One word is progress, such as a package's name.
func cause(lines []string) string {
	if first := slices.IndexFunc(lines, complaint.MatchString); first >= 0 {
		return lines[first]
	}
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, " ") {
			return line
		}
	}
	return lines[len(lines)-1]
}

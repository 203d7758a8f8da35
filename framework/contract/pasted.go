package contract

import (
	"fmt"
	"strings"
)

// likelyCause names what editors and pastes put in a file, which the YAML parser reports only by its effect.
func likelyCause(content []byte) error {
	for i, line := range strings.Split(string(content), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("line %d: this is a Markdown fence: remove it", i+1)
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Errorf("line %d: this is indented with a tab: use spaces", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Errorf("line %d: this has a no-break space: use a plain one", i+1)
		}
	}
	return nil
}

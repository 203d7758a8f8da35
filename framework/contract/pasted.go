package contract

import (
	"strings"

	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// likelyCause names what editors and pastes put in a file, which the YAML parser reports only by its effect.
func likelyCause(content []byte) error {
	for i, line := range strings.Split(string(content), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return &spelling.Mistake{Line: i + 1, Cause: "this is a Markdown fence: remove it"}
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return &spelling.Mistake{Line: i + 1, Cause: "this is indented with a tab: use spaces"}
		case strings.Contains(line, "\u00a0"):
			return &spelling.Mistake{Line: i + 1, Cause: "this has a no-break space: use a plain one"}
		}
	}
	return nil
}

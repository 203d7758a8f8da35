package progress

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
)

type noteKey struct{}

// note is the last thing that a step said of itself.
type note struct{ text atomic.Value }

func (n *note) String() string {
	text, _ := n.text.Load().(string)
	return prose.Prefixed("; ", fmt.Sprintf("%.140s", prose.OneLine(prose.Headline(safe.Text(text)))))
}

// Notef says how far the watched step of ctx is. Its next heartbeat shows the latest note. Outside Watch it does nothing.
func Notef(ctx context.Context, format string, args ...any) {
	if latest, watched := ctx.Value(noteKey{}).(*note); watched {
		latest.text.Store(fmt.Sprintf(format, args...))
	}
}

// Lines takes a program's output, and notes how many lines it has printed and the last, as in "412 packages, now net/http".
func Lines(ctx context.Context, plural string) io.Writer {
	return &lineCounter{note: func(count int, last []byte) { Notef(ctx, "%d %s, now %s", count, plural, last) }}
}

type lineCounter struct {
	note    func(count int, last []byte)
	count   int
	pending []byte
}

func (c *lineCounter) Write(output []byte) (int, error) {
	c.pending = append(c.pending, output...)
	for {
		line, rest, whole := bytes.Cut(c.pending, []byte("\n"))
		if !whole {
			return len(output), nil
		}
		c.count++
		c.note(c.count, line)
		c.pending = rest
	}
}

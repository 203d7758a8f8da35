package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wireproof/wireproof/framework/internal/report/overview"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Lengths are in the units of the SVG, which are about a pixel.
const (
	lineHeight = 18
	padding    = 10
	gap        = 8
	arrowhead  = 8
	captionRow = 26
	// charWidth suits the widest of the usual system fonts.
	charWidth = 7.4

	boxesPerSide = 12
	peerRows     = 8
	noteRows     = 4
)

const notListed = "no check lists this direction"

// drawing is a picture, laid out.
type drawing struct {
	Class         string
	Width, Height int
	Captions      []label
	Workload      box
	Boxes         []box
	// Rails are lines that several boxes share.
	Rails string
}

type box struct {
	X, Y, Width, Height int
	Tone                overview.Tone
	Link                string
	Labels              []label
	// Line and Tip are SVG paths. They join the box to the workload.
	Line, Tip string

	blocked bool
}

// label is one row of text. That of a box is placed within the box.
type label struct {
	X, Y        int
	Class, Text string
}

func charsIn(width int) int { return int(float64(width-2*padding) / charWidth) }

func (b *box) write(class string, rows []string, limit int) {
	for _, row := range prose.First(rows, limit, "line") {
		b.Labels = append(b.Labels, label{padding, b.Height + lineHeight - 12, class, row})
		b.Height += lineHeight
	}
}

func boxOf(f *flow, width int) box {
	b := box{Width: width, Height: 14, Tone: f.Tone, Link: cmp.Or(f.Cause, f.Anchor), blocked: f.Blocked}
	chars, tag := charsIn(width), prose.Clip(f.Tag, 16)
	b.Labels = []label{{width - padding, b.Height + lineHeight - 12, "tag", tag}}
	// Bold digits are wider.
	b.write("ports", prose.Wrap(f.Tone.Mark()+" "+f.Ports, (chars-utf8.RuneCountInString(tag))*5/6), noteRows)
	var peers []string
	for _, each := range f.Peers {
		preposition := "from "
		if f.Direction == overview.Egress {
			preposition = "to "
		}
		// Indenting shows where the next peer starts.
		for i, row := range prose.Wrap(preposition+each, chars-1) {
			peers = append(peers, strings.Repeat("\u00a0", min(i, 1)*2)+row)
		}
	}
	b.write("", peers, peerRows)
	b.write("note", prose.Wrap(f.Note, chars*13/12), noteRows)
	return b
}

// column stacks the boxes of one direction from y downwards, and returns where they end.
func column(flows []*flow, ifNone string, x, y, width int) (boxes []box, bottom int) {
	remark := func(text string) {
		b := box{Width: width, Height: 14}
		b.write("note", []string{text}, 1)
		boxes = append(boxes, b)
	}
	for _, f := range flows[:min(len(flows), boxesPerSide)] {
		boxes = append(boxes, boxOf(f, width))
	}
	if len(flows) == 0 {
		remark(ifNone)
	}
	if more := len(flows) - boxesPerSide; more > 0 {
		remark(fmt.Sprintf("and %d more, in the table below", more))
	}
	for i := range boxes {
		boxes[i].X, boxes[i].Y = x, y
		y += boxes[i].Height + gap
	}
	return boxes, y - gap
}

func workloadBox(party string, width, leastHeight int) box {
	rows := prose.Wrap(prose.Clip(party, 63), charsIn(width)*3/4)
	b := box{Width: width, Height: max(leastHeight, (len(rows)+2)*lineHeight)}
	for i, row := range rows {
		b.Labels = append(b.Labels, label{width / 2, (b.Height-len(rows)*lineHeight)/2 + (i+1)*lineHeight - 4, "", row})
	}
	return b
}

// tip ends a line that goes right: in an arrowhead, or in a bar if the traffic is blocked.
func (b box) tip(x, y int) string {
	if b.blocked {
		return fmt.Sprintf("M%d %dh3v14h-3z", x-arrowhead, y-7)
	}
	return fmt.Sprintf("M%d %dl-%d -4v8z", x, y, arrowhead)
}

// drawWide has what comes in on the left, and what goes out on the right.
func drawWide(party string, in, out []*flow, noneOut string) drawing {
	const width, boxWidth, workloadWidth, spacing = 1080, 420, 124, 14
	d := drawing{Class: "wide", Width: width}
	left, leftBottom := column(in, notListed, 0, captionRow, boxWidth)
	right, rightBottom := column(out, noneOut, width-boxWidth, captionRow, boxWidth)
	d.Workload = workloadBox(party, workloadWidth, max(72, (max(len(left), len(right))+1)*spacing))
	d.Height = max(leftBottom, rightBottom, captionRow+d.Workload.Height)
	middle := (captionRow + d.Height) / 2
	d.Workload.X, d.Workload.Y = (width-workloadWidth)/2, middle-d.Workload.Height/2
	join := func(b *box, x1, y1, x2, y2 int) {
		if b.Link != "" {
			end := x2 - arrowhead
			b.Line, b.Tip = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, (x1+end)/2, y1, (x1+end)/2, y2, end, y2), b.tip(x2, y2)
		}
	}
	onWorkload := func(i, of int) int { return middle + (2*i-of+1)*spacing/2 }
	for i := range left {
		b := &left[i]
		b.Y += (d.Height - leftBottom) / 2
		join(b, boxWidth, b.Y+b.Height/2, d.Workload.X, onWorkload(i, len(left)))
	}
	for i := range right {
		b := &right[i]
		b.Y += (d.Height - rightBottom) / 2
		join(b, d.Workload.X+workloadWidth, onWorkload(i, len(right)), b.X, b.Y+b.Height/2)
	}
	d.Captions = []label{{0, left[0].Y - 12, "", "Coming in"}, {width - boxWidth, right[0].Y - 12, "", "Going out"}}
	d.Boxes = slices.Concat(left, right)
	return d
}

// drawNarrow has what comes in above, and what goes out below, along a rail.
func drawNarrow(party string, in, out []*flow, noneOut string) drawing {
	const width, rail, indent, stem = 330, 10, 30, 18
	d := drawing{Class: "narrow", Width: width, Workload: workloadBox(party, width, 0)}
	above, bottom := column(in, notListed, indent, captionRow, width-indent)
	d.Workload.Y = bottom + stem
	top := d.Workload.Y + d.Workload.Height
	below, bottom := column(out, noneOut, indent, top+gap+captionRow, width-indent)
	d.Height, d.Captions = bottom, []label{{indent, 14, "", "Coming in"}, {indent, top + gap + 16, "", "Going out"}}
	for i, b := range above {
		y := b.Y + b.Height/2
		if b.blocked {
			above[i].Line, above[i].Tip = fmt.Sprintf("M%d %dH%d", indent, y, rail+arrowhead), b.tip(rail+2*arrowhead-2, y)
		} else if b.Link != "" {
			above[i].Line = fmt.Sprintf("M%d %dH%d", indent, y, rail)
			d.Rails = cmp.Or(d.Rails, fmt.Sprintf("M%d %dV%dm-4 -7l4 7l4 -7", rail, y, d.Workload.Y-1))
		}
	}
	last := top
	for i, b := range below {
		if b.Link != "" {
			last = b.Y + b.Height/2
			below[i].Line, below[i].Tip = fmt.Sprintf("M%d %dH%d", rail, last, indent-arrowhead), b.tip(indent, last)
		}
	}
	d.Rails, d.Boxes = d.Rails+fmt.Sprintf("M%d %dV%d", rail, top, last), slices.Concat(above, below)
	return d
}

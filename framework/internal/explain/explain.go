// Package explain says whether the policies of a cluster or a dump allow one
// connection and why, or lists all that they allow a workload.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/inventory"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Question is as the user typed it. With both ends it is about one connection, and with one about all of that end's.
type Question struct {
	From, To string
	// Port may be empty, for every port.
	Port string
	// Namespace is for a name that has none.
	Namespace string
	inventory.Asked
}

// explainer answers one question.
type explainer struct {
	*inventory.Inventory
	policies  netpol.Policies
	namespace string
	notes     []string
	gaps      []result.Gap
}

// Ask answers a question.
func Ask(ctx context.Context, reader client.Reader, question Question) (Answer, error) {
	in, err := inventory.New(ctx, reader, question.Asked)
	if err != nil {
		return Answer{}, err
	}
	x := &explainer{Inventory: in, namespace: question.Namespace}
	if x.policies, err = in.Policies(ctx, in.Plugin(ctx)); err != nil {
		return Answer{}, err
	}
	answer, err := x.answer(ctx, question)
	for _, why := range in.Network(ctx).Notes() {
		x.note("%s", why)
	}
	answer.Version, answer.Notes, answer.Gaps = formatVersion, x.notes, x.gaps
	if answer.Verdict != "" && len(x.gaps) > 0 {
		answer.Reason = fmt.Sprintf("(by what was read, %s %s)", answer.Verdict, answer.Reason)
		answer.Verdict = result.Inconclusive
	}
	return answer, err
}

func (x *explainer) answer(ctx context.Context, question Question) (Answer, error) {
	if question.From+question.To == "" {
		return Answer{}, errors.New("give --from, --to or both")
	}
	if to, port, found := cutPort(question.To); found && question.Port == "" {
		question.To, question.Port = to, port
	}
	port, err := parsePort(question.Port)
	if err != nil {
		return Answer{}, fmt.Errorf("--port: %w", err)
	}
	var ends []*end
	for _, reference := range slices.DeleteFunc([]string{question.From, question.To}, func(text string) bool { return text == "" }) {
		found, err := x.find(ctx, reference)
		if err != nil {
			return Answer{}, x.withInputNotes(err)
		}
		if err := x.notePolicies(ctx, found); err != nil {
			return Answer{}, err
		}
		ends = append(ends, found)
	}
	if last := len(ends) - 1; question.To != "" {
		if ends[last], port, err = x.outerEntrance(ctx, ends[0], ends[last], port); err != nil {
			return Answer{}, err
		}
	}
	defer x.noteInput(ends)
	if len(ends) == 1 {
		return x.neighbours(ctx, ends[0], port)
	}
	if err := x.asSource(ctx, ends[0]); err != nil {
		return Answer{}, err
	}
	return x.viaEntrance(ctx, ends[0], ends[1], port)
}

func (x *explainer) note(format string, args ...any) {
	if note := dump.Printable(fmt.Sprintf(format, args...)); !slices.Contains(x.notes, note) {
		x.notes = append(x.notes, note)
	}
}

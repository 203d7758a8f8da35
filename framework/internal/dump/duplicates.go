package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/json"
)

// keep adds an object. Of two captures the newer counts, and a capture counts before a manifest.
// Which of two manifests is applied last, or whether one patches the other, cannot be told.
func (d *Dump) keep(ref reference, o *object) {
	byName := d.collect(ref.GroupKind, ref.namespace)
	other := byName[ref.name]
	if other == nil {
		byName[ref.name] = o
		return
	}
	later := o.file.name
	if !o.isNewerThan(other) {
		o, other = other, o
	}
	byName[ref.name] = o
	if other.stored || !differ(ref, o, other) {
		return
	}
	differs := fmt.Sprintf("differs between %s and %s", o.place(), other.place())
	switch {
	case o.stored:
		d.note(ref.object(), "%s %s: the first is from a cluster, and counts", ref, differs)
	case !affectsVerdicts(ref.Kind):
		d.gap(fmt.Sprintf("%s %s", ref, differs), "Pass one of them, or the kustomization that joins them.", ref.object())
	default:
		cause := fmt.Errorf("it %s: pass one of them, or the kustomization that joins them", differs)
		d.report(later, refusal{fmt.Errorf("%s: %w", ref, cause)})
		if isPolicy(ref.Kind) {
			d.markUnread(ref, cause)
		}
	}
}

func differ(ref reference, a, b *object) bool {
	return !bytes.Equal(a.packed, b.packed) && (!a.isInert || !b.isInert) && (!isPolicy(ref.Kind) || !sameSpec(a, b))
}

// isNewerThan ends on the file's name so that a folder and its archive agree, whatever the order of the archive.
func (o *object) isNewerThan(other *object) bool {
	if o.stored != other.stored {
		return o.stored
	}
	newer := cmp.Or(o.created.Compare(other.created), cmp.Compare(o.resourceVersion, other.resourceVersion))
	return cmp.Or(newer, cmp.Compare(other.file.name, o.file.name)) > 0
}

func sameSpec(a, b *object) bool {
	var first, second map[string]any
	err := errors.Join(json.Unmarshal(a.json(), &first), json.Unmarshal(b.json(), &second))
	return err == nil && reflect.DeepEqual(first["spec"], second["spec"]) && reflect.DeepEqual(first["specs"], second["specs"])
}

func (o *object) place() string {
	if o.line == 0 {
		return o.file.name
	}
	return fmt.Sprintf("%s:%d", o.file.name, o.line)
}

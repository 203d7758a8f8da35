package suite

import "errors"

var errInconclusive = errors.New("the subject could not be asked")

type inconclusive struct{ error }

func (i inconclusive) Unwrap() []error { return []error{i.error, errInconclusive} }

// Inconclusive marks a check's error as no fault of the subject's. A wait goes on through it, and Hold treats it as Must does.
func Inconclusive(err error) error {
	if err == nil {
		return nil
	}
	return inconclusive{err}
}

// Doubt is the older name of Inconclusive.
func Doubt(err error) error { return Inconclusive(err) }

func isInconclusive(err error) bool { return errors.Is(err, errInconclusive) }

package suite

import "errors"

var errDoubt = errors.New("the subject could not be asked")

type doubt struct{ error }

func (d doubt) Unwrap() []error { return []error{d.error, errDoubt} }

// Doubt marks a check's error as no fault of the subject's. A wait goes on through it, and Hold treats it as Must does.
func Doubt(err error) error {
	if err == nil {
		return nil
	}
	return doubt{err}
}

func isDoubt(err error) bool { return errors.Is(err, errDoubt) }

//go:build !linux

package agent

import "errors"

func emptyLocalReplies(int) error { return errors.ErrUnsupported }

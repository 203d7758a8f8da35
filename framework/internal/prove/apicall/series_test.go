package apicall

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAnOutageIsTheLongestRowOfRefusals(t *testing.T) {
	// Each character is a call, a second after the one before it: answered, refused, or not made.
	for calls, want := range map[string]string{
		"....":       "0s of 0 from <nil>, true",
		".x..x.":     "0s of 2 from <nil>, true",
		".xx.xxxx.x": "3s of 7 from 4, true",
		".xxxx.xx":   "3s of 6 from 1, true",
		".x?x.":      "2s of 2 from 1, false",
		".??.":       "0s of 0 from <nil>, false",
	} {
		var attempts []attempt
		for i, call := range calls {
			outcome := map[rune]error{'x': fmt.Errorf("%d", i), '?': unproved(errors.New("no API server"))}[call]
			attempts = append(attempts, attempt{time.Unix(int64(i), 0), outcome})
		}
		// A call that hangs ends after later ones.
		slices.Reverse(attempts)
		got := outageOf(attempts)
		NewWithT(t).Expect(fmt.Sprintf("%s of %d from %v, %t", got.Longest, got.Refused, got.Cause, got.Unproved == nil)).To(Equal(want), calls)
	}
}

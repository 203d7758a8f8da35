package netpol

import (
	"regexp"

	"github.com/wireproof/wireproof/framework/internal/text/prose"
)

// Unread lists every policy whose effect is not known in full, whichever pods it selects.
func (p Policies) Unread() []Unread {
	var unread []Unread
	for _, m := range p.all {
		for _, gap := range m.gaps {
			unread = append(unread, Unread{m.object, gap.cause})
		}
	}
	return prose.Distinct(unread)
}

var obfuscated = regexp.MustCompile(`(?i)x-ipv[46]-|(^|[.:])x+([.:/]|$)|\*|redacted`)

// IsObfuscated reports whether an address was hidden, by must-gather-clean or by hand.
func IsObfuscated(address string) bool { return obfuscated.MatchString(address) }

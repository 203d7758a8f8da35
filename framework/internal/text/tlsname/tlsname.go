// Package tlsname knows the numbers of TLS by name: versions, cipher suites and key-exchange groups.
// Each is its name in JSON, and a number with no name reads like "0x1234".
package tlsname

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// names holds the spellings of each number. The first is the one that is shown.
type names[N ~uint16] map[N][]string

func (n names[N]) all() []N { return slices.Sorted(maps.Keys(n)) }

func (n names[N]) of(number N) string {
	if spellings, known := n[number]; known {
		return spellings[0]
	}
	return fmt.Sprintf("0x%04X", uint16(number))
}

func (n names[N]) parse(kind, name string) (N, error) {
	for number, spellings := range n {
		if slices.Contains(spellings, name) {
			return number, nil
		}
	}
	if digits, isNumber := strings.CutPrefix(name, "0x"); isNumber {
		if number, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return N(number), nil
		}
	}
	return 0, fmt.Errorf("%q is not the name of a %s", name, kind)
}

func (n names[N]) spellings() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(n))...)))
}

// Package spelling tells users where in a file their mistakes are, and what they may have meant.
package spelling

import (
	"fmt"
	"slices"
	"strings"
)

// Nearest returns the valid name that given most likely stands for, or "" if none is close.
// A name is close when a third of it or less was mistyped, or when one of the two starts or ends with the other.
func Nearest(given string, valid []string) string {
	const longest = 300
	typed := fold(given)
	if len(typed) > longest {
		return ""
	}
	nearest, least := "", longest
	for _, name := range slices.Sorted(slices.Values(valid)) {
		meant := fold(name)
		edits := distance([]rune(typed), []rune(meant))
		if edits < least && (edits <= max(len(typed), len(meant))/3 || partOf(typed, meant) || partOf(meant, typed)) {
			nearest, least = name, edits
		}
	}
	return nearest
}

// Hint ends a message with the nearest name, if there is one.
func Hint(given string, valid []string) string {
	if nearest := Nearest(given, valid); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

func fold(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func partOf(part, whole string) bool {
	return len(part) >= 3 && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part))
}

// distance counts the letters to add, drop, change or swap with their neighbour.
func distance(a, b []rune) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		for j := range edits[i] {
			if i == 0 || j == 0 {
				edits[i][j] = i + j
				continue
			}
			edits[i][j] = 1 + min(edits[i-1][j], edits[i][j-1], edits[i-1][j-1])
			if a[i-1] == b[j-1] {
				edits[i][j] = edits[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				edits[i][j] = min(edits[i][j], edits[i-2][j-2]+1)
			}
		}
	}
	return edits[len(a)][len(b)]
}

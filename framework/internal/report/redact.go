package report

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
)

const (
	redacted = "[redacted]"

	keyLabel  = `[A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----`
	tokenRune = `[\w.~+/=-]`
)

// secrets lists what is removed, in order. A first group is context, which stays.
var secrets = []struct {
	// hint is lower-case text that every match holds. It spares most text the slower pattern.
	hint    string
	pattern *regexp.Regexp
}{
	// A key that was cut short takes the rest of the text with it: nothing says where it ends.
	{"private key", regexp.MustCompile(`(?s)-----BEGIN ` + keyLabel + `.*?(?:-----END ` + keyLabel + `|\z)`)},
	// The tail of a log may start in the middle of a key.
	{"private key", regexp.MustCompile(`(?:[A-Za-z0-9+/=]+(?:\s|\\[rn])+)+-----END ` + keyLabel)},
	{"eyj", regexp.MustCompile(`eyJ[\w-]{8,}(?:\.[\w-]+){1,4}`)},
	{"sha256~", regexp.MustCompile(`sha256~[\w-]{16,}`)},
	{"bearer", regexp.MustCompile(`(?i)(authorization[^\w\n]{1,8}bearer +)` + tokenRune + `+`)},
	// Outside a header, a digit or its length tells a token from a word.
	{"bearer", regexp.MustCompile(`(?i)(bearer +)(?:` + tokenRune + `{16,}|` + tokenRune + `*\d` + tokenRune + `*)`)},
	{"token", regexp.MustCompile(`(?i)(token[\\"']* ?[:=] *[\\"']*|--token +)\w` + tokenRune + `{15,}`)},
}

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{40,}={0,2}`)
	byteList  = regexp.MustCompile(`\[(?:\d{1,3},? ){26,}\d{1,3}`)
)

// Redact replaces PEM private keys, bearer tokens and JWTs with "[redacted]". It also finds them in base64, as a
// Secret or kubeconfig holds them, and in the lists of bytes that fmt and Gomega print.
func Redact(text string) string {
	text = redactPlain(text)
	text = base64Run.ReplaceAllStringFunc(text, func(run string) string {
		// The run may start with letters that are not part of the encoding, such as the n of an escaped newline.
		for skip := range 4 {
			// What decodes before an error is enough to recognise.
			if decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:]); holdsSecret(decoded) {
				return redacted
			}
		}
		return run
	})
	return byteList.ReplaceAllStringFunc(text, func(list string) string {
		var decoded []byte
		for field := range strings.FieldsSeq(list) {
			value, err := strconv.ParseUint(strings.Trim(field, "[,"), 10, 8)
			if err != nil {
				return list
			}
			decoded = append(decoded, byte(value))
		}
		if holdsSecret(decoded) {
			return "[" + redacted
		}
		return list
	})
}

func redactPlain(text string) string {
	lower := strings.ToLower(text)
	for _, secret := range secrets {
		if strings.Contains(lower, secret.hint) {
			text = secret.pattern.ReplaceAllString(text, "${1}"+redacted)
		}
	}
	return text
}

func holdsSecret(decoded []byte) bool {
	return Redact(string(decoded)) != string(decoded)
}

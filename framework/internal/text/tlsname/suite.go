package tlsname

import (
	_ "embed"
	"strconv"
	"strings"
)

// Suite is a cipher suite.
type Suite uint16

// Each line has a suite's number, its name in IANA's registry, and OpenSSL's if that differs.
//
//go:embed suites.txt
var suiteTable string

var suites = readSuites()

func readSuites() names[Suite] {
	table := names[Suite]{}
	for line := range strings.Lines(suiteTable) {
		fields := strings.Fields(line)
		number, _ := strconv.ParseUint(fields[0], 0, 16)
		table[Suite(number)] = fields[1:]
	}
	// Go and Kubernetes also take these two without their hash.
	table[0xCCA8] = append(table[0xCCA8], "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305")
	table[0xCCA9] = append(table[0xCCA9], "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305")
	return table
}

// Suites returns all that have a name.
func Suites() []Suite { return suites.all() }

// SuiteNames returns every name that ParseSuite takes.
func SuiteNames() []string { return suites.spellings() }

// ParseSuite reads IANA's or OpenSSL's name.
func ParseSuite(name string) (Suite, error) { return suites.parse("cipher suite", name) }

// String is IANA's name.
func (s Suite) String() string { return suites.of(s) }

// In reports whether a version of the protocol can name the suite. TLS 1.3 shares none with the others.
func (s Suite) In(version Version) bool {
	return strings.Contains(s.String(), "_WITH_") == (version < TLS13)
}

var flaws = []struct{ inName, why string }{
	{"_NULL_", "it does not encrypt"},
	{"TLS_SHA", "it does not encrypt"},
	{"_anon_", "it does not authenticate the server"},
	{"_EXPORT_", "its keys have 40 bits"},
	{"_RC4_", "RC4 leaks what it encrypts"},
	{"_DES_", "DES has keys of 56 bits"},
	{"_3DES_", "3DES has blocks of 64 bits"},
	{"_IDEA_", "IDEA has blocks of 64 bits"},
	{"_MAGMA_", "Magma has blocks of 64 bits"},
	{"_28147_", "GOST 28147 has blocks of 64 bits"},
}

// WhyBroken reads like "it does not encrypt". It is empty for a suite that is only dated, as those with CBC or with no forward secrecy are.
func (s Suite) WhyBroken() string {
	for _, flaw := range flaws {
		if strings.Contains(s.String(), flaw.inName) {
			return flaw.why
		}
	}
	return ""
}

// MarshalText implements encoding.TextMarshaler.
func (s Suite) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Suite) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSuite(string(text))
	return err
}

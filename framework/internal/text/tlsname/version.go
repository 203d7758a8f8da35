package tlsname

// Version is a version of the protocol. A later one is greater.
type Version uint16

// The versions.
const (
	SSL30 Version = 0x0300 + iota
	TLS10
	TLS11
	TLS12
	TLS13
)

var versions = names[Version]{
	SSL30: {"SSL 3.0"},
	TLS10: {"TLS 1.0", "VersionTLS10"},
	TLS11: {"TLS 1.1", "VersionTLS11"},
	TLS12: {"TLS 1.2", "VersionTLS12"},
	TLS13: {"TLS 1.3", "VersionTLS13"},
}

// Versions returns them all, the oldest first.
func Versions() []Version { return versions.all() }

// ParseVersion reads "TLS 1.2", or Kubernetes' "VersionTLS12".
func ParseVersion(name string) (Version, error) { return versions.parse("TLS version", name) }

func (v Version) String() string { return versions.of(v) }

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

package tlsname

// Group is a key-exchange group.
type Group uint16

// The groups that code names.
const (
	P224               Group = 21
	P256               Group = 23
	P384               Group = 24
	P521               Group = 25
	X25519             Group = 29
	X448               Group = 30
	FFDHE2048          Group = 256
	FFDHE3072          Group = 257
	FFDHE4096          Group = 258
	MLKEM768           Group = 513
	MLKEM1024          Group = 514
	SecP256r1MLKEM768  Group = 4587
	X25519MLKEM768     Group = 4588
	SecP384r1MLKEM1024 Group = 4589
)

var groups = names[Group]{
	1: {"sect163k1"}, 2: {"sect163r1"}, 3: {"sect163r2"}, 4: {"sect193r1"}, 5: {"sect193r2"},
	6: {"sect233k1"}, 7: {"sect233r1"}, 8: {"sect239k1"}, 9: {"sect283k1"}, 10: {"sect283r1"},
	11: {"sect409k1"}, 12: {"sect409r1"}, 13: {"sect571k1"}, 14: {"sect571r1"},
	15: {"secp160k1"}, 16: {"secp160r1"}, 17: {"secp160r2"}, 18: {"secp192k1"}, 19: {"secp192r1"},
	20: {"secp224k1"}, P224: {"secp224r1"}, 22: {"secp256k1"},
	P256: {"secp256r1", "P-256", "prime256v1", "CurveP256"},
	P384: {"secp384r1", "P-384", "CurveP384"},
	P521: {"secp521r1", "P-521", "CurveP521"},
	26:   {"brainpoolP256r1"}, 27: {"brainpoolP384r1"}, 28: {"brainpoolP512r1"},
	X25519: {"X25519", "x25519"},
	X448:   {"X448", "x448"},
	31:     {"brainpoolP256r1tls13"}, 32: {"brainpoolP384r1tls13"}, 33: {"brainpoolP512r1tls13"}, 41: {"curveSM2"},
	FFDHE2048: {"ffdhe2048"}, FFDHE3072: {"ffdhe3072"}, FFDHE4096: {"ffdhe4096"}, 259: {"ffdhe6144"}, 260: {"ffdhe8192"},
	512: {"MLKEM512"}, MLKEM768: {"MLKEM768"}, MLKEM1024: {"MLKEM1024"},
	SecP256r1MLKEM768:  {"SecP256r1MLKEM768"},
	X25519MLKEM768:     {"X25519MLKEM768"},
	SecP384r1MLKEM1024: {"SecP384r1MLKEM1024"},
	0x6399:             {"X25519Kyber768Draft00"},
}

// Groups returns all that have a name.
func Groups() []Group { return groups.all() }

// GroupNames returns every name that ParseGroup takes.
func GroupNames() []string { return groups.spellings() }

// ParseGroup reads IANA's, OpenSSL's or Go's name.
func ParseGroup(name string) (Group, error) { return groups.parse("key-exchange group", name) }

func (g Group) String() string { return groups.of(g) }

// In reports whether a version of the protocol can name the group. Before TLS 1.3 only an elliptic curve is named.
func (g Group) In(version Version) bool {
	if version == TLS13 {
		return g >= P256 && g <= P521 || g >= X25519
	}
	return g <= X448
}

// WhyBroken reads like "it has fewer than 224 bits". It is empty for a group that is sound.
func (g Group) WhyBroken() string {
	if g <= 5 || g >= 15 && g <= 19 {
		return "it has fewer than 224 bits"
	}
	return ""
}

// MarshalText implements encoding.TextMarshaler.
func (g Group) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Group) UnmarshalText(text []byte) (err error) {
	*g, err = ParseGroup(string(text))
	return err
}

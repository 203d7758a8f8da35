package sslscan

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/netip"
	"os/exec"
	"slices"
	"strings"

	"github.com/wireproof/wireproof/framework/internal/prove/scan"
	"github.com/wireproof/wireproof/framework/internal/text/tlsname"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Answers are lines, one for each thing that a port was seen to accept or to have.
type Answers []string

func (a *Answers) add(format string, values ...any) {
	*a = append(*a, fmt.Sprintf(format, values...))
}

// Ours scans a port as an agent does.
func Ours(ctx context.Context, address netip.AddrPort) (answers Answers, err error) {
	ctx, cancel := wait.WithTimeout(ctx, wait.Exchange)
	defer cancel()
	port, err := scan.Port(ctx, scan.Target{Address: address})
	if err == nil && port.Unclear != "" {
		err = fmt.Errorf("%s gave no clear answer: %s", address, port.Unclear)
	}
	for _, accepted := range port.Versions {
		answers.add("%s", accepted.Version)
		for _, suite := range accepted.Suites {
			answers.add("%s %s", accepted.Version, suite)
		}
	}
	for _, group := range port.Groups {
		answers.add("group %s", group)
	}
	if port.DHBits > 0 {
		answers.add("DHE of %d bits", port.DHBits)
	}
	for _, chain := range port.Chains {
		answers.add("certificate %s until %s", strings.TrimPrefix(chain[0].Subject, "CN="), chain[0].NotAfter.Format(timeLayout))
	}
	return answers, err
}

const timeLayout = "Jan _2 15:04:05 2006 GMT"

// Theirs asks sslscan the same questions, and none that we do not ask.
func Theirs(ctx context.Context, address netip.AddrPort) (answers Answers, err error) {
	output, err := exec.CommandContext(ctx, "sslscan", "--xml=-", "--tlsall",
		"--no-compression", "--no-fallback", "--no-heartbleed", "--no-renegotiation", address.String()).Output()
	if err != nil {
		return nil, fmt.Errorf("sslscan: %w", err)
	}
	var report struct {
		Protocols []struct {
			Type    string `xml:"type,attr"`
			Version string `xml:"version,attr"`
			Enabled bool   `xml:"enabled,attr"`
		} `xml:"ssltest>protocol"`
		Ciphers []struct {
			Version string        `xml:"sslversion,attr"`
			ID      tlsname.Suite `xml:"id,attr"`
			DHBits  int           `xml:"dhebits,attr"`
		} `xml:"ssltest>cipher"`
		Groups []struct {
			ID tlsname.Group `xml:"id,attr"`
		} `xml:"ssltest>group"`
		Certificates []struct {
			Subject  string `xml:"subject"`
			NotAfter string `xml:"not-valid-after"`
		} `xml:"ssltest>certificates>certificate"`
	}
	err = xml.Unmarshal(output, &report)
	for _, protocol := range report.Protocols {
		if protocol.Enabled {
			answers.add("%s %s", strings.ToUpper(protocol.Type), protocol.Version)
		}
	}
	for _, cipher := range report.Ciphers {
		answers.add("%s %s", strings.Replace(cipher.Version, "v", " ", 1), cipher.ID)
		if cipher.DHBits > 0 {
			answers.add("DHE of %d bits", cipher.DHBits)
		}
	}
	for _, group := range report.Groups {
		answers.add("group %s", group.ID)
	}
	for _, certificate := range report.Certificates {
		// It is empty if sslscan's own handshake chose a suite with no certificate.
		if certificate.Subject != "" {
			answers.add("certificate %s until %s", certificate.Subject, certificate.NotAfter)
		}
	}
	return answers, err
}

// Compare says how our answers differ from sslscan's, which shows only one of a server's certificates.
func Compare(ours, theirs Answers) error {
	onlyTheirs := slices.DeleteFunc(slices.Clone(theirs), func(line string) bool { return slices.Contains(ours, line) })
	onlyOurs := slices.DeleteFunc(slices.Clone(ours), func(line string) bool {
		return slices.Contains(theirs, line) || strings.HasPrefix(line, "certificate ")
	})
	if len(onlyOurs)+len(onlyTheirs) > 0 {
		return fmt.Errorf("only we saw %q, and only sslscan saw %q", onlyOurs, onlyTheirs)
	}
	return nil
}

package netpol_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/internal/offline/dump"
	"github.com/wireproof/wireproof/framework/internal/offline/workload"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// The samples are netpol-analyzer's, each with every connection that it allows.
func TestAgreesWithNetpolAnalyzer(t *testing.T) {
	samples, _ := filepath.Glob("../../../../../shared/samples/*/expected.txt")
	if len(samples) == 0 {
		t.Skip("there is no ../shared/samples beside the checkout")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(filepath.Dir(sample)), func(t *testing.T) {
			text, err := os.ReadFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			expected := map[string]string{}
			for line := range strings.Lines(string(text)) {
				pair, ports, _ := strings.Cut(strings.TrimSpace(line), " : ")
				expected[pair] = ports
			}
			policies, endpoints := readSample(t, filepath.Join(filepath.Dir(sample), "input"))
			for fromName, from := range endpoints {
				for toName, to := range endpoints {
					if pair := fromName + " => " + toName; fromName != toName {
						comparePorts(t, policies, from, to, expected[pair])
						delete(expected, pair)
					}
				}
			}
			if len(expected) > 0 {
				t.Errorf("never tried: %v", expected)
			}
		})
	}
}

func readSample(t *testing.T, folder string) (netpol.Policies, map[string]netpol.Endpoint) {
	t.Helper()
	d, err := dump.Read(folder, nil)
	if err != nil {
		t.Fatal(err)
	}
	policies, err := netpol.Read(t.Context(), d, netpol.AsDocumented)
	if err != nil || len(d.Unreadable()) > 0 {
		t.Fatal(err, d.Unreadable())
	}
	workloads, err := workload.List(t.Context(), d, "")
	if err != nil {
		t.Fatal(err)
	}
	endpoints := map[string]netpol.Endpoint{"0.0.0.0-255.255.255.255[External]": {External: true, IP: netip.MustParseAddr("192.0.2.1")}}
	for _, w := range workloads {
		endpoints[w.String()+"["+w.Kind+"]"] = w.Endpoint
	}
	return policies, endpoints
}

func comparePorts(t *testing.T, policies netpol.Policies, from, to netpol.Endpoint, expected string) {
	t.Helper()
	for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
		for _, port := range []int32{1, 53, 80, 3535, 3550, 5000, 5050, 6379, 7000, 7070, 8050, 8080, 8081, 8956, 9555, 50051, 65535} {
			want := expected == "All Connections" || slices.Contains(strings.Split(expected, ","), string(protocol)+" "+strconv.Itoa(int(port)))
			if got := policies.Decide(from, to, port, protocol); got.Allowed != want {
				t.Errorf("%s to %s on %d/%s: %s; expected %q", from, to, port, protocol, got, expected)
			}
		}
	}
}

package netpol

import (
	"math/rand/v2"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// The expression is built from Cilium's documentation of matchPattern.
func TestAPatternMatchesWhatCiliumDocuments(t *testing.T) {
	random, matched := rand.New(rand.NewPCG(26, 4)), 0
	dotted := func(labels ...string) string {
		var chosen []string
		for range 1 + random.IntN(3) {
			chosen = append(chosen, labels[random.IntN(len(labels))])
		}
		return strings.Join(chosen, ".")
	}
	for range 3000 {
		pattern, name := dotted("a", "b", "*", "**", "a*", "*b"), dotted("a", "b", "ab", "c")
		rest, isDeep := strings.CutPrefix(pattern, "**.")
		expression := strings.NewReplacer(".", "[.]", "*", "[a-z]*").Replace(rest)
		if isDeep {
			expression = "([a-z]+[.])+" + expression
		} else if pattern == "*" || pattern == "**" {
			expression = ".*"
		}
		want := regexp.MustCompile("^" + expression + "$").MatchString(name)
		if anyMatches([]string{pattern}, name) != want {
			t.Fatalf("%s matches %s: want %t", pattern, name, want)
		} else if want {
			matched++
		}
	}
	NewWithT(t).Expect(matched).To(BeNumerically(">", 300))
}

func TestARuleByNameIsUnreadForAnAddressWhoseNameIsNotKnown(t *testing.T) {
	g := NewWithT(t)
	policies := Of(Cilium, objectsOf(t, ciliumEgress(`toFQDNs: [{matchPattern: "*.Test."}], toPorts: [{ports: [{port: "443"}]}]`))...)
	call := func(host string, port int32) Decision {
		return policies.Decide(web, Endpoint{External: true, IP: netip.MustParseAddr("192.0.2.1"), Host: host}, port, corev1.ProtocolTCP)
	}
	g.Expect(call("a.test", 443)).To(And(HaveField("Allowed", true), HaveField("Unread", BeEmpty())))
	g.Expect(call("a.b.test", 443)).To(And(HaveField("Allowed", false), HaveField("Unread", BeEmpty())))
	g.Expect(call("", 80)).To(And(HaveField("Allowed", false), HaveField("Unread", BeEmpty())))
	g.Expect(call("", 443).Unread).To(ConsistOf(HaveField("Cause", ContainSubstring("whether 192.0.2.1 is the host *.test"))))
	g.Expect(policies.Decide(web, db, 443, corev1.ProtocolTCP)).To(And(HaveField("Allowed", false), HaveField("Unread", BeEmpty())))
}

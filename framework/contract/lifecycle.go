package contract

import (
	"maps"
	"regexp"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/text/spelling"
)

// Lifecycle lists the disruptions that the subject must come through.
type Lifecycle struct {
	// Renew says, for certificates of the contract, how to have a new one issued.
	Renew map[string]Trigger `json:"renew,omitempty"`
	// Restore lists the NetworkPolicies that the operator must bring back.
	Restore []Name `json:"restore,omitempty"`
	// Restart lists the parties whose pods are deleted.
	Restart   []string `json:"restart,omitempty"`
	Uninstall bool     `json:"uninstall,omitempty"`
	// Keeps lists what uninstalling may leave: KIND, KIND/NAME or KIND/NAMESPACE/NAME.
	Keeps []string `json:"keeps,omitempty"`
}

// Trigger is a way to have a certificate renewed.
type Trigger string

// The triggers of a renewal.
const (
	// AskCertManager does what `cmctl renew` does.
	AskCertManager Trigger = "cert-manager"
	// DeleteSecret is for a service CA, and for an operator that makes its Secret.
	DeleteSecret Trigger = "delete-secret"
	// EmptySecret empties tls.crt, for an operator that fills in a Secret that it is shipped with.
	EmptySecret Trigger = "empty-secret"
)

var keptObject = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(/[^/\s]+){0,2}$`)

func (m *mistakes) lifecycle(lifecycle Lifecycle) {
	for name, trigger := range lifecycle.Renew {
		place := "lifecycle.renew." + name
		if certificate, known := m.Certificates[name]; !known {
			m.addf(place, "there is no certificate %q under certificates%s", name, spelling.Hint(name, slices.Sorted(maps.Keys(m.Certificates))))
		} else if certificate.Secret == "" {
			m.addf(place, "a renewal needs the certificate's secret")
		}
		if !slices.Contains([]Trigger{AskCertManager, DeleteSecret, EmptySecret}, trigger) {
			m.addf(place, "%q is none of %s, %s and %s", trigger, AskCertManager, DeleteSecret, EmptySecret)
		}
	}
	for _, name := range lifecycle.Restore {
		m.namespaced("lifecycle.restore", name)
	}
	for _, name := range lifecycle.Restart {
		m.workload("lifecycle.restart", name, "nothing would replace its pods")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(lifecycle.Restart)))) < len(lifecycle.Restart) {
		m.addf("lifecycle.restart", "lists a party twice")
	}
	for _, kept := range lifecycle.Keeps {
		if !lifecycle.Uninstall {
			m.addf("lifecycle.keeps", "needs \"uninstall: true\"")
		} else if !keptObject.MatchString(kept) {
			m.addf("lifecycle.keeps", "%q is not KIND, KIND/NAME or KIND/NAMESPACE/NAME, such as Secret/shop/keys", kept)
		}
	}
}

// namesASubject reports whether there are installed objects to judge, with nothing more in the contract.
func (c *Contract) namesASubject() bool {
	return c.Install.Operator != "" || len(c.Install.Manifests) > 0 ||
		slices.ContainsFunc(slices.Collect(maps.Values(c.Parties)), func(party Party) bool { return party.Workload() != "" })
}

// Package subject gets the operator under test into a cluster.
package subject

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
)

// Suite is a contract, with the subject that is to be held to it.
type Suite struct {
	Contract *contract.Contract
	Bundle   Bundle
	Choice   Choice
	// File is where a user's contract was read from. A built-in suite has none.
	File string
	// FixedPolicies is set once the bundle's fixed set has replaced the specified one.
	FixedPolicies bool
	// Installed is set once wireproof has put the subject in a cluster.
	Installed *Prepared
}

// Name is the suite's name.
func (s *Suite) Name() string { return s.Contract.Name }

// IsReference reports whether the subject is the bundled operator.
func (s *Suite) IsReference() bool { return s.Bundle.Reference != nil && len(s.Choice.Manifests) == 0 }

// HasSubject reports whether there is anything to install.
func (s *Suite) HasSubject() bool {
	return s.IsReference() || len(s.Choice.Manifests)+len(s.Contract.Install.Resources) > 0
}

// Namespaces returns the namespaces in which a contract's subject runs.
func Namespaces(of *contract.Contract) []string {
	names := []string{of.Install.Operator.Key().Namespace, of.Install.Namespace}
	for _, name := range of.RestrictedParties() {
		names = append(names, party.NamespaceOf(of.Parties[name]))
	}
	return distinct(names)
}

func distinct(names []string) []string { return sets.List(sets.New(names...).Delete("")) }

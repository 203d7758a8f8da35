package party

import (
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// Host is the outside host at the addresses that the cluster's DNS gives for a name. It listens on every port there.
func Host(name string, addresses []string) *Member {
	end := netpol.Endpoint{Name: name, Host: name, External: true}.WithAddresses(addresses...)
	return &Member{End: result.End{Party: Witness, Name: "outside-host as " + name}, Kind: OutsideHost, Endpoint: end}
}

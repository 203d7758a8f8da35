package plan

import (
	"slices"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

// besideHosts widens the paths to a host, whose name no standard rule can hold, to the addresses outside the cluster.
func besideHosts(of *contract.Contract) (paths []Path) {
	for _, path := range slices.Concat(ResolveAll(of, of.Allow), ResolveAll(of, of.Unjudged)) {
		if at := slices.IndexFunc(path.To.Classes, func(class contract.Class) bool { return class.Host != "" }); at >= 0 {
			path.Reason = "the narrowest standard rule for the host " + path.To.Classes[at].Host
			path.To = Side{Peers: netpol.OutsideByBlock()}
			paths = append(paths, path)
		}
	}
	return paths
}

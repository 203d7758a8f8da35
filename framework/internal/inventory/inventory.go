// Package inventory adds to the workloads of a cluster or a dump its policies, its platform and its network plugin, each read once.
package inventory

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/dump"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// Inventory is a cluster or a dump at one moment. It is not safe for concurrent use.
type Inventory struct {
	*workload.Index
	Asked Asked
	// Dump is nil for a cluster. A dump may leave out whole namespaces.
	Dump *dump.Dump

	networkPolicies workload.Memo[policiesByNamespace]
	otherPolicies   workload.Memo[[]unstructured.Unstructured]
	policies        workload.Memo[netpol.Policies]
	bySubject       workload.Memo[netpol.Index]
	asksForLabels   workload.Memo[bool]
	nodeCache       workload.Memo[Peer]
	network         Network
}

// New reads the namespaces. The rest is read when it is asked for.
func New(ctx context.Context, reader client.Reader, asked Asked) (*Inventory, error) {
	index, err := workload.NewIndex(ctx, reader)
	if err != nil {
		return nil, err
	}
	in := &Inventory{Index: index, Asked: asked}
	if in.Dump, _ = reader.(*dump.Dump); in.Dump != nil {
		in.Namespaces = in.Dump.Namespaces()
	}
	return in, nil
}

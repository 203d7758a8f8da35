package certificate

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// handshake is what one replica serves. err is why there is no chain.
type handshake struct {
	Seen
	err error
}

// handshakes asks each replica that serves a certificate, from inside its own pod, where no policy can stand in the way.
// The error is inconclusive. In an audit it skips the spec.
func handshakes(ctx context.Context, expected contract.Certificate) ([]handshake, error) {
	suite.Cluster()
	network := ginkgorun.Current().Network()
	replicas, err := replicasOf(ctx, expected.Party)
	if err != nil {
		return nil, suite.Inconclusive(err)
	}
	all := make([]handshake, len(replicas))
	var group errgroup.Group
	for i, replica := range replicas {
		group.Go(func() error {
			asked := &agentapi.Handshake{Address: replica.At(expected.Port), ServerName: expected.DNSNames()[0]}
			reply, err := network.Ask(ctx, replica, agentapi.Request{Timeout: wait.Scaled(wait.Exchange), Handshake: asked})
			all[i].Source = fmt.Sprintf("%s %s", replica.Name, expected.Port)
			all[i].Chain, all[i].err = reply.Certificates()
			return err
		})
	}
	return all, suite.Inconclusive(group.Wait())
}

func replicasOf(ctx context.Context, name string) ([]*party.Member, error) {
	var found party.Members
	if err := wait.For(ctx, wait.PodsPresent, func(ctx context.Context) (err error) {
		found, err = ginkgorun.Current().Directory().Find(ctx, suite.Contract().Expand(name))
		return err
	}); err != nil {
		return nil, err
	}
	var replicas []*party.Member
	for _, name := range suite.Contract().Expand(name) {
		if absent := found[name][0].Absent; absent != "" {
			return nil, errors.New(absent)
		}
		replicas = append(replicas, found[name]...)
	}
	return replicas, nil
}

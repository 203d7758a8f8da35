package cluster

import (
	"context"
	"errors"
	"net/netip"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
	"github.com/wireproof/wireproof/framework/internal/prove/probe"
)

// playingHosts is remembered from before the first change until all are undone, so that the command after a kill undoes them.
const playingHosts = "playing-hosts"

// playHosts has the outside host answer to every name outside the cluster, if this command needs that, and closes the pods' way out.
func (o *Own) playHosts(ctx context.Context, suites []*subject.Suite, outside []netip.Addr) error {
	var hosts []string
	for _, suite := range suites {
		hosts = append(hosts, suite.Contract.Hosts()...)
	}
	if len(hosts) == 0 && !o.PlaysHosts {
		return o.stopPlayingHosts(ctx)
	}
	o.Resolver, o.Access.Hosts = names.NewResolver(o.Kube, o.IPFamily), map[string][]string{}
	for _, host := range hosts {
		o.Access.Hosts[host] = nil
		for _, address := range o.Resolver.Addresses(host) {
			o.Access.Hosts[host] = append(o.Access.Hosts[host], address.String())
		}
	}
	// The resolver outlasts this step, and has no part in its progress.
	lifetime, end := context.WithCancel(context.Background())
	o.endResolver = end
	return o.Log.Watch(ctx, "answer names outside the cluster with the outside host", func(ctx context.Context) error {
		nodes, err := o.awaitPodRanges(ctx)
		if err = errors.Join(err, o.Kind.Remember(playingHosts, true)); err != nil {
			return err
		}
		command, err := o.Kind.Fence(ctx, nodes, outside)
		if err != nil {
			return err
		}
		stream, err := probe.StartCommand(command)
		if err != nil {
			return err
		}
		context.AfterFunc(lifetime, func() { _ = stream.Close() })
		if err := o.Resolver.Serve(lifetime, stream); err != nil {
			return err
		}
		return o.layout.ForwardDNS(ctx, o.Kube, netip.AddrPortFrom(outside[0], agentapi.QuestionsPort))
	})
}

// stopPlayingHosts undoes playHosts, whether this command did it or one that was killed.
func (o *Own) stopPlayingHosts(ctx context.Context) error {
	var playing bool
	if err := o.Kind.Recall(playingHosts, &playing); err != nil || !playing {
		return err
	}
	return o.Log.Watch(ctx, "give the cluster its own DNS and way out again", func(ctx context.Context) error {
		if err := errors.Join(o.layout.ForwardDNS(ctx, o.Kube, netip.AddrPort{}), o.Kind.Unfence(ctx)); err != nil {
			return err
		}
		return o.Kind.Remember(playingHosts, false)
	})
}

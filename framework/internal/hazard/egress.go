package hazard

import (
	"context"
	"fmt"
	"iter"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
)

// sender is a pod on the pod network, with what its own policies let it send.
type sender struct {
	*workload.Workload
	out netpol.Traffic
}

// senders leaves out the pods that a policy selects which was not read.
func (s *survey) senders(ctx context.Context, e evaluator) iter.Seq[sender] {
	return func(yield func(sender) bool) {
		for _, namespace := range s.Namespaces {
			all, err := s.Workloads(ctx, namespace)
			s.have(err)
			for _, w := range oneOfEach(all.Current()) {
				if w.HostNetwork {
					continue
				}
				if _, unread := e.Openings(w.Endpoint); len(unread) > 0 {
					s.passOver(unread)
					continue
				}
				s.checked = true
				if !yield(sender{w, e.Open(w.Endpoint, networkingv1.PolicyTypeEgress)}) {
					return
				}
			}
		}
	}
}

func (p sender) sendsAny(traffic netpol.Traffic) bool { return !p.out.Intersect(traffic).Empty() }

// onPorts is the traffic to any peer on some ports.
func onPorts(protocol corev1.Protocol, numbers ...int32) (all netpol.Traffic) {
	for _, number := range numbers {
		all = all.Union(netpol.Between(netpol.Anyone(), netpol.PortRange(protocol, number, number)))
	}
	return all
}

func (p sender) sendsOnly(traffic netpol.Traffic) bool { return p.out.Minus(traffic).Empty() }

// sendsTo reports whether any port of a host outside the cluster is open.
func (p sender) sendsTo(address netip.Addr) bool {
	return address.IsValid() && p.sendsAny(netpol.Between(netpol.Block(netip.PrefixFrom(address, address.BitLen())), netpol.AllPorts()))
}

// sendsAnywhere tells a rule for the whole Internet from one for known hosts, by two addresses that are far apart.
func (p sender) sendsAnywhere() bool {
	to := func(address string) bool { return p.sendsTo(netip.MustParseAddr(address)) }
	return to("198.51.100.1") && to("203.0.113.1") || to("2001:db8::1") && to("3fff::1")
}

// cutOff is a pod that some policies keep from what it needs.
type cutOff struct {
	why      cause
	pod      result.Object
	blockers []result.Object
}

// cause is a finding, in which the pods go between before and after.
type cause struct{ before, after, fix string }

// reportCutOff makes one finding of the pods that have the same cause.
func (s *survey) reportCutOff(all []cutOff) {
	const most = 3
	pods, names := map[cause][]result.Object{}, map[cause][]string{}
	for _, one := range all {
		pods[one.why] = append(pods[one.why], one.pod)
		names[one.why] = append(names[one.why], title(one.pod))
	}
	for _, one := range all {
		if why := one.why; one.pod == pods[why][0] {
			objects := slices.Concat(one.blockers, pods[why][:min(most, len(pods[why]))])
			s.report(fmt.Sprintf("%s %s %s.", why.before, prose.Few(names[why], most), why.after), why.fix, objects...)
		}
	}
}

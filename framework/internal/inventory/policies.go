package inventory

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
)

type policiesByNamespace map[string][]*networkingv1.NetworkPolicy

// NetworkPolicies returns them by namespace.
func (in *Inventory) NetworkPolicies(ctx context.Context) (map[string][]*networkingv1.NetworkPolicy, error) {
	return in.networkPolicies.Get("", func() (policiesByNamespace, error) {
		var list networkingv1.NetworkPolicyList
		err := in.List(ctx, &list)
		all := policiesByNamespace{}
		for i := range list.Items {
			all[list.Items[i].Namespace] = append(all[list.Items[i].Namespace], &list.Items[i])
		}
		return all, err
	})
}

// Isolating returns the NetworkPolicies that would isolate a pod in a direction, on whichever network it is.
func (in *Inventory) Isolating(ctx context.Context, pod netpol.Endpoint, direction networkingv1.PolicyType) []*networkingv1.NetworkPolicy {
	// A failure to list them has been met by whoever evaluated them.
	all, _ := in.NetworkPolicies(ctx)
	own := all[pod.Namespace]
	index, _ := in.bySubject.Get(pod.Namespace, func() (netpol.Index, error) {
		subjects := make([]netpol.Peers, len(own))
		for i, policy := range own {
			subjects[i] = netpol.Pods(nil, &policy.Spec.PodSelector)
		}
		return netpol.NewIndex(subjects), nil
	})
	var isolating []*networkingv1.NetworkPolicy
	for _, place := range index.MayHold(pod) {
		if spec := &own[place].Spec; netpol.Isolates(spec, direction) && netpol.Selects(&spec.PodSelector, pod.Labels) {
			isolating = append(isolating, own[place])
		}
	}
	return isolating
}

// LacksLabels reports whether a pod's policies ask for the labels of a namespace whose object is not there.
func (in *Inventory) LacksLabels(ctx context.Context, pod netpol.Endpoint, direction networkingv1.PolicyType, namespace string) bool {
	if in.Objects[namespace] != nil || namespace == "" {
		return false
	}
	// It is asked of one pod for each of its peers.
	asks, _ := in.asksForLabels.Get(fmt.Sprintf("%s %q %q", direction, pod.Namespace, pod.Labels), func() (bool, error) {
		return in.readsNamespaceLabels(ctx, pod, direction), nil
	})
	return asks
}

func (in *Inventory) readsNamespaceLabels(ctx context.Context, pod netpol.Endpoint, direction networkingv1.PolicyType) bool {
	others, _ := in.OtherPolicies(ctx)
	return slices.ContainsFunc(others, func(policy unstructured.Unstructured) bool { return mayReadNamespaceLabels(&policy, pod.Namespace) }) ||
		slices.ContainsFunc(in.Isolating(ctx, pod, direction), func(policy *networkingv1.NetworkPolicy) bool {
			return slices.ContainsFunc(netpol.Rules(&policy.Spec), func(rule netpol.Rule) bool {
				return rule.Direction == direction && slices.ContainsFunc(rule.Peers, func(peer networkingv1.NetworkPolicyPeer) bool {
					return netpol.NeedsNamespaceLabels(peer.NamespaceSelector)
				})
			})
		})
}

var namespaceLabelTerm = regexp.MustCompile(`namespace\.labels\.|namespace(s|Selector):map\[match`)

func mayReadNamespaceLabels(policy *unstructured.Unstructured, namespace string) bool {
	return (policy.GetNamespace() == "" || policy.GetNamespace() == namespace) &&
		namespaceLabelTerm.MatchString(fmt.Sprint(policy.Object["spec"], policy.Object["specs"]))
}

// OtherPolicies returns the policies of every kind but NetworkPolicy.
func (in *Inventory) OtherPolicies(ctx context.Context) ([]unstructured.Unstructured, error) {
	return in.otherPolicies.Get("", func() (all []unstructured.Unstructured, _ error) {
		for _, kind := range netpol.Kinds() {
			if kind.Group == networkingv1.GroupName {
				continue
			}
			var list unstructured.UnstructuredList
			list.SetGroupVersionKind(kind.WithVersion(kind.Versions[0]).GroupVersion().WithKind(kind.Kind + "List"))
			if err := kube.IgnoreNotCollected(in.List(ctx, &list)); err != nil && !meta.IsNoMatchError(err) {
				return nil, err
			}
			all = append(all, list.Items...)
		}
		return all, nil
	})
}

// Policies returns those of every kind and namespace, as a plugin reads them.
func (in *Inventory) Policies(ctx context.Context, plugin netpol.Plugin) (netpol.Policies, error) {
	return in.policies.Get(plugin.Name, func() (netpol.Policies, error) {
		// A dump is taken to be all that there is. The reader goes unwrapped, so that it can say which policies it withheld.
		policies, err := netpol.Read(ctx, in.Reader, plugin)
		return policies, kube.IgnoreNotCollected(err)
	})
}

// Network is the platform and the plugin that were asked for or that the input shows.
func (in *Inventory) Network(ctx context.Context) Network {
	if in.network.Plugin.ID == "" {
		in.network = Detect(ctx, in.Reader, in.Asked)
	}
	return in.network
}

// Plugin is the Network's.
func (in *Inventory) Plugin(ctx context.Context) netpol.Plugin { return in.Network(ctx).Plugin }

// MayRunCilium reports whether no plugin was named or detected, and the input has policies for Cilium or is for a platform that may run it.
func (in *Inventory) MayRunCilium(ctx context.Context) bool {
	if in.Plugin(ctx).ID != netpol.AsDocumented.ID || in.Asked.Plugin.ID != "" {
		return false
	}
	others, _ := in.OtherPolicies(ctx)
	isCilium := func(plugin netpol.Plugin) bool { return plugin.ID == netpol.Cilium.ID }
	return in.Dump != nil && slices.ContainsFunc(in.Network(ctx).usual.Plugins, isCilium) ||
		slices.ContainsFunc(others, func(policy unstructured.Unstructured) bool { return policy.GroupVersionKind().Group == "cilium.io" })
}

package hazard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// apiServerPorts are those of every platform, and minikube's.
var apiServerPorts = func() []int32 {
	ports := []int32{8443}
	for _, on := range platform.All() {
		ports = append(ports, on.APIServer[0].Ports[0].ContainerPort)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}()

func blockedAPIServer(ctx context.Context, s *survey) {
	evaluators := s.evaluators(ctx)
	api, err := s.APIServer(ctx)
	if len(evaluators) == 0 || !s.have(err) {
		return
	}
	api = s.CalledAs(ctx, api, apihook.DefaultPort)
	if !api.Ends[0].IP.IsValid() && api.Service.Is6() {
		api.Ends = []netpol.Endpoint{api.Ends[0]}
		api.Ends[0].Assumed = netpol.IPv6Only
	}
	ports, where := apiServerPorts, "its real port, which is often 6443"
	if api.Port != 0 {
		ports, where = []int32{api.Port}, fmt.Sprintf("%d/TCP", api.Port)
	}
	fix := "Allow egress on " + where + ", in a rule with no peers, or to the control plane's nodes by your plugin's means. " +
		"A policy sees neither the address nor the port of Service default/kubernetes."
	if s.Network(ctx).Platform.SeesServiceAddresses {
		fix = "Allow egress on " + where + ", in a rule with no peers, or to the address of Service default/kubernetes."
	} else if !api.Ends[0].Node {
		fix = "Allow egress on " + where + ", in a rule with no peers, or to the addresses of the endpoints of Service default/kubernetes."
	}
	granted, rbacKnown := s.grantedAccounts(ctx)
	var cut []cutOff
	reported := map[*workload.Workload]bool{}
	for _, e := range evaluators {
		for pod := range s.senders(ctx, e) {
			var d netpol.Decision
			reaches := func(ports ...int32) bool {
				return slices.ContainsFunc(api.Ends, func(server netpol.Endpoint) bool {
					return slices.ContainsFunc(ports, func(port int32) bool {
						d = e.Decide(pod.Endpoint, server, port, corev1.ProtocolTCP)
						return !surelyDenied(d)
					})
				})
			}
			onServicePort := reaches(apihook.DefaultPort)
			if pod.Account == "" || reaches(ports...) || reported[pod.Workload] {
				continue
			}
			aimed := !pod.sendsAnywhere() && (pod.sendsTo(api.Service) || onServicePort && api.Ends[0].IP.IsValid())
			// Where rights are unknown, an account of its own and a rule for port 443 are taken as a sign of them.
			likely := onServicePort && !rbacKnown && pod.Account != "default"
			if !aimed && !likely && !s.holdsRights(ctx, granted, pod) {
				continue
			}
			blockers := s.blockers(ctx, e, d.Egress, pod.Endpoint, networkingv1.PolicyTypeEgress)
			why := cause{"opens no way from", "to the API server, which it has a token for" + e.where, unlessDenied(d.Egress, fix)}
			onRealPort := pod.out.Intersect(onPorts(corev1.ProtocolTCP, ports...))
			onUsualPort := sender{out: pod.out.Intersect(onPorts(corev1.ProtocolTCP, apihook.DefaultPort))}
			switch family := otherFamily(onRealPort, api.Ends); {
			case d.Egress.Rule != nil:
			case family != "":
				why.after = "to the API server, which has " + family
				if len(evaluators) == 1 || !api.Ends[0].Node {
					why.fix = "Add that block to the rule, or a narrower one that holds the API server's own address."
				}
			case onServicePort, onUsualPort.sendsTo(api.Service) && !onUsualPort.sendsAnywhere() && e.where == "":
				why.before, why.after = "opens only the address or port of Service default/kubernetes to", "but the API server listens on "+where
			case e.where == "" && api.Ends[0].IP.IsValid() && (sender{out: onRealPort}).sendsAnywhere():
				why.after = fmt.Sprintf("to the API server, whose address %s is among the exceptions of its block", api.Ends[0].IP)
			}
			why.before = firstAndCount(blockers) + " " + why.before
			reported[pod.Workload] = true
			cut = append(cut, cutOff{why, pod.Object(), blockers})
		}
	}
	s.reportCutOff(cut)
}

// grantedAccounts returns the ServiceAccounts that some binding gives a right to call the API.
func (s *survey) grantedAccounts(ctx context.Context) (granted map[client.ObjectKey]bool, known bool) {
	var local rbacv1.RoleBindingList
	var global rbacv1.ClusterRoleBindingList
	for _, list := range []client.ObjectList{&local, &global} {
		err := s.List(ctx, list)
		s.have(kube.IgnoreNotCollected(err))
		known = known || err == nil
	}
	for i := range global.Items {
		local.Items = append(local.Items, rbacv1.RoleBinding{Subjects: global.Items[i].Subjects, RoleRef: global.Items[i].RoleRef})
	}
	granted = map[client.ObjectKey]bool{}
	for i := range local.Items {
		binding := &local.Items[i]
		if !s.grantsCalls(ctx, binding) {
			continue
		}
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				granted[client.ObjectKey{Namespace: cmp.Or(subject.Namespace, binding.Namespace), Name: subject.Name}] = true
			}
		}
	}
	return granted, known
}

// grantsCalls is false of a role that only admits a pod, such as the use of a security context, or pulls its image.
func (s *survey) grantsCalls(ctx context.Context, binding *rbacv1.RoleBinding) bool {
	name := binding.RoleRef.Name
	var role rbacv1.Role
	var clusterRole rbacv1.ClusterRole
	var err error
	if binding.RoleRef.Kind == "Role" {
		err = s.Get(ctx, client.ObjectKey{Namespace: binding.Namespace, Name: name}, &role)
	} else {
		err = s.Get(ctx, client.ObjectKey{Name: name}, &clusterRole)
	}
	if err != nil || clusterRole.AggregationRule != nil {
		return !strings.HasPrefix(name, "system:openshift:scc:") && !strings.HasPrefix(name, "system:image-")
	}
	return slices.ContainsFunc(slices.Concat(role.Rules, clusterRole.Rules), func(rule rbacv1.PolicyRule) bool {
		return len(rule.Resources) > 0 && !slices.Equal(rule.Verbs, []string{"use"})
	})
}

func (s *survey) holdsRights(ctx context.Context, granted map[client.ObjectKey]bool, pod sender) bool {
	key := client.ObjectKey{Namespace: pod.Namespace, Name: pod.Account}
	var account corev1.ServiceAccount
	return granted[key] && (s.Get(ctx, key, &account) != nil || pod.InsistsOnToken || ptr.Deref(account.AutomountServiceAccountToken, true))
}

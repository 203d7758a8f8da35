package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/agentapi"
	"github.com/wireproof/wireproof/framework/internal/prove/party"
	"github.com/wireproof/wireproof/framework/internal/prove/plan"
	"github.com/wireproof/wireproof/framework/internal/text/safe"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/suite"
)

// Answer passes when the request of the named allowance gets the answer that the contract states: from each member of its sources,
// to each replica of its targets and through each of their Services.
func Answer(allowance string) suite.Check {
	return func(ctx context.Context) error {
		var found tally
		found.answers(ctx, suite.Contract().Allow[allowance], func(*corev1.Pod) bool { return true })
		return found.err()
	}
}

func (t *tally) answers(ctx context.Context, path contract.Path, isAsked func(*corev1.Pod) bool) {
	of := suite.Contract()
	token, err := TokenOf(ctx, path.Answer.ServiceAccount)
	members, findErr := ginkgorun.Current().Directory().Find(ctx, of.Expand(slices.Concat(path.From, path.To)...))
	if err = errors.Join(err, findErr); err != nil {
		t.inconclusive(err)
		return
	}
	present := func(name string) []*party.Member {
		return slices.DeleteFunc(slices.Clone(members[name]), func(member *party.Member) bool { return member.Absent != "" })
	}
	var sources []*party.Member
	var targets []target
	for _, name := range of.Expand(path.From...) {
		sources = append(sources, slices.DeleteFunc(present(name), func(member *party.Member) bool {
			return member.Part != nil && !member.Part.Calls || !member.CanSend() || member.Fleeting
		})...)
	}
	for _, name := range of.Expand(path.To...) {
		replicas := slices.DeleteFunc(present(name), func(member *party.Member) bool {
			// What is made from a template runs none of the party's programs.
			isImitated := member.Origin != "" && member.Kind != party.RealPod
			return isImitated || !isAsked(member.Pod) || member.Part != nil && !member.Part.IsCalled || member.Plays(platform.OnOwnNode)
		})
		targets = append(targets, t.targets(ctx, path, name, replicas)...)
	}
	if len(sources)*len(targets) == 0 {
		t.inconclusive(errors.New("this cluster lacks an end of the path, or no target declares its port"))
	}
	for _, source := range sources {
		for _, target := range targets {
			if source.IsOfAnotherInstance(target.of) {
				continue
			}
			for _, trusted := range target.trusts {
				t.exchange(ctx, source, target, trusted, *path.Answer, token)
			}
		}
	}
}

type target struct {
	name    string
	address netip.AddrPort
	trusts  []trust
	// of is the replica, or one that is behind the Service.
	of *party.Member
}

func (t *tally) targets(ctx context.Context, path contract.Path, name string, replicas []*party.Member) (targets []target) {
	trusts := map[contract.Port][]trust{}
	for _, replica := range replicas {
		for _, port := range numbered(path.Ports, replica) {
			if trusts[port] == nil {
				trusts[port] = t.trustsFor(ctx, *path.Answer, name, replica, port)
			}
			for _, seen := range replica.InEachFamily() {
				targets = append(targets, target{fmt.Sprintf("%s %s", replica.Name, port), seen.At(port), trusts[port], replica})
			}
		}
	}
	for _, service := range suite.Contract().Parties[name].Services {
		behind := slices.IndexFunc(replicas, func(replica *party.Member) bool { return replica.MayBeBehind(service.Name) })
		if trusts[service.Target] == nil || behind < 0 {
			continue
		}
		addresses, err := ginkgorun.Current().Network().ServiceAddresses(ctx, service)
		t.inconclusive(err)
		for _, address := range addresses {
			targets = append(targets, target{"Service " + string(service.Name), address, trusts[service.Target], replicas[behind]})
		}
	}
	return targets
}

// trustsFor reports a port that cannot be verified. Its answer is then judged all the same, with a trust that has no roots.
func (t *tally) trustsFor(ctx context.Context, answer contract.Answer, name string, replica *party.Member, port contract.Port) []trust {
	unverified := []trust{{}}
	if answer.Scheme != "https" || answer.AnyCertificate {
		return unverified
	}
	if answer.Verify == nil && replica.Part != nil && name == contract.APIServer {
		answer.Verify = &contract.Verification{ServerName: apiHost, ConfigMap: apiRoots}
	}
	served := server{reader: suite.Cluster(), pod: workload.OfPod(replica.Pod), port: port.Number}
	for _, stated := range suite.Contract().Certificates {
		if stated.Party == name && stated.Port == port && stated.Secret != "" {
			served.stated = append(served.stated, stated)
		}
	}
	found := served.trusts(ctx, answer.Verify)
	empty := slices.IndexFunc(found, func(one trust) bool { return len(one.roots) == 0 })
	switch {
	case len(found) > 0 && empty < 0:
		return found
	case served.unread != nil:
		t.inconclusive(fmt.Errorf("the CA for %s %s could not be looked up; the answer's verify can name it: %w", name, port, served.unread))
	case empty >= 0:
		t.fail(fmt.Errorf("there is no CA in %s", found[empty].source))
	default:
		t.fail(fmt.Errorf("no CA is known for %s %s, so no client can tell that server from another. "+
			`Name its CA in the answer's verify, or accept this with "anyCertificate: true"`, name, port))
	}
	return unverified
}

func numbered(listed []contract.Port, member *party.Member) (ports []contract.Port) {
	if len(listed) == 0 && member.Part != nil {
		return party.PortsOf(member.Part.Peer)
	}
	for _, port := range listed {
		if port.Name == "" {
			ports = append(ports, port)
		} else {
			ports = append(ports, plan.Declared(member, port)...)
		}
	}
	return slices.DeleteFunc(ports, func(port contract.Port) bool { return !member.MayBeDialledOn(port) })
}

// TokenOf returns a short-lived token of a ServiceAccount, and none for no account.
func TokenOf(ctx context.Context, account contract.Name) (string, error) {
	if account == "" {
		return "", nil
	}
	accounts := suite.Clientset().CoreV1().ServiceAccounts(account.Key().Namespace)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(600))}}
	issued, err := accounts.CreateToken(ctx, account.Key().Name, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("get a token of the ServiceAccount %s: %w", account, err)
	}
	return issued.Status.Token, nil
}

func requestFor(answer contract.Answer, to target, trusted trust) agentapi.HTTP {
	return agentapi.HTTP{
		Method: cmp.Or(answer.Method, http.MethodGet), URL: fmt.Sprintf("%s://%s%s", cmp.Or(answer.Scheme, "http"), to.address, answer.Path),
		Headers: answer.Headers, Body: answer.Body,
		ServerName: trusted.serverName, Roots: trusted.roots, Unverified: trusted.roots == nil,
	}
}

func (t *tally) exchange(ctx context.Context, source *party.Member, to target, trusted trust, answer contract.Answer, token string) {
	if to.address.Addr().Is6() || source.Endpoint.Stack() == netpol.DualStack {
		to.name += " over " + string(netpol.FamilyOf(to.address.Addr()))
	}
	request := requestFor(answer, to, trusted)
	for _, attempt := range attempts(answer, token) {
		request.Token = attempt.token
		reply, err := ask(ctx, source, agentapi.Request{HTTP: &request})
		if err != nil {
			t.inconclusive(err)
			return
		}
		wrong := attempt.judge(reply)
		if wrong == "" {
			continue
		}
		if reply.Error != "" && !request.Unverified {
			wrong += fmt.Sprintf(" (it must verify as %s against %s)", trusted.serverName, trusted.source)
		}
		t.fail(fmt.Errorf("%s -> %s, %s %s%s: %s", source.Name, to.name, request.Method, withoutQuery(answer.Path), attempt.with, wrong))
		return
	}
}

// withoutQuery is a path as it may be written: its query may hold a key.
func withoutQuery(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		return path[:end+1] + safe.Value(path[end+1:])
	}
	return cmp.Or(path, "/")
}

// attempt is one request, with what must come of it.
type attempt struct {
	with, token string
	expected    string
	good        func(status int) bool
	contains    string
}

func attempts(answer contract.Answer, token string) []attempt {
	wanted := cmp.Or(answer.Status, http.StatusOK)
	all := []attempt{{token: token, expected: fmt.Sprint(wanted), good: func(status int) bool { return status == wanted }, contains: answer.Contains}}
	if token != "" {
		all[0].with = " as " + string(answer.ServiceAccount)
	}
	if !answer.RefusedWithoutToken {
		return all
	}
	unauthorised := func(status int) bool { return status == http.StatusUnauthorized || status == http.StatusForbidden }
	// controller-runtime answers 500 to a token that fails its review.
	refused := func(status int) bool { return status >= http.StatusBadRequest }
	return append(all,
		attempt{with: " with no token", expected: "401 or 403", good: unauthorised},
		attempt{with: " with a false token", token: "wireproof-false-token", expected: "a refusal", good: refused},
	)
}

func (a attempt) judge(reply agentapi.Reply) string {
	switch {
	case reply.Error != "":
		return fmt.Sprintf("expected %s, got no answer: %s", a.expected, reply.Error)
	case !a.good(reply.Status):
		return fmt.Sprintf("expected %s, got %d, %.200q", a.expected, reply.Status, safe.Value(reply.Body))
	case !strings.Contains(reply.Body, a.contains):
		return fmt.Sprintf("its body of %d bytes lacks the text of contains, and starts %.200q", len(reply.Body), safe.Value(reply.Body))
	default:
		return ""
	}
}

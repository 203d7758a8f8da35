package names

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/publicsuffix"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	clusterDomain = ".cluster.local"
	// longestSearch is how long a pod may take to go through its search path.
	longestSearch = 10 * time.Second
	timeToLive    = 30
	// clientSubnet is the EDNS option in which the cluster's DNS says who asked.
	clientSubnet = 8
)

// reply returns nil for what is no question.
func (r *Resolver) reply(ctx context.Context, payload []byte) []byte {
	var asked dnsmessage.Message
	if asked.Unpack(payload) != nil || asked.Response || len(asked.Questions) != 1 {
		return nil
	}
	question := asked.Questions[0]
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	reply := dnsmessage.Message{Questions: asked.Questions, Header: dnsmessage.Header{
		ID: asked.ID, Response: true, Authoritative: true, RecursionDesired: asked.RecursionDesired, RecursionAvailable: true,
	}}
	switch isOutside, err := r.isOutside(ctx, name); {
	case err != nil:
		r.fail(fmt.Errorf("a question went unanswered: %w", err))
		reply.RCode = dnsmessage.RCodeServerFailure
	case !isOutside:
		reply.RCode = dnsmessage.RCodeNameError
	default:
		r.record(ctx, lookup{askerOf(asked), name})
		reply.Answers = r.records(question, name)
	}
	packed, _ := reply.Pack()
	return packed
}

// records has none but addresses, and those only for a name that a contract could hold.
func (r *Resolver) records(question dnsmessage.Question, name string) (records []dnsmessage.Resource) {
	if contract.CheckHost(name) != nil {
		return nil
	}
	header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: timeToLive}
	for _, address := range r.Addresses(name) {
		if address.Is4() && question.Type == dnsmessage.TypeA {
			records = append(records, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: address.As4()}})
		} else if address.Is6() && question.Type == dnsmessage.TypeAAAA {
			records = append(records, dnsmessage.Resource{Header: header, Body: &dnsmessage.AAAAResource{AAAA: address.As16()}})
		}
	}
	return records
}

func askerOf(message dnsmessage.Message) (asker netip.Addr) {
	// The option starts with a family and two lengths.
	const start = 4
	for _, resource := range message.Additionals {
		if options, is := resource.Body.(*dnsmessage.OPTResource); is {
			for _, option := range options.Options {
				if option.Code == clientSubnet && len(option.Data) > start {
					asker, _ = netip.AddrFromSlice(option.Data[start:])
				}
			}
		}
	}
	return asker
}

// isOutside tells the name that a program asked for from the others of its search path, and from a Service or pod that is not there yet.
// A search tries NAME.cluster.local, then NAME in the node's own domains, and NAME last.
func (r *Resolver) isOutside(ctx context.Context, name string) (bool, error) {
	if short, isInside := strings.CutSuffix(name, clusterDomain); isInside {
		r.searched[short] = time.Now()
		return false, nil
	}
	// A service record's name has underscores.
	if contract.CheckHost(strings.ReplaceAll(name, "_", "x")) != nil {
		return false, nil
	}
	isSearched := func(name string) bool { return time.Since(r.searched[name]) < longestSearch }
	labels := strings.Split(name, ".")
	// The cluster's DNS may have answered the search from its cache, so a name in no top-level domain is looked into too.
	if isSearched(name) || !isTopLevel(labels[len(labels)-1]) {
		if isInside, err := r.isShortName(ctx, labels); isInside || err != nil || isSearched(name) {
			return !isInside, err
		}
	}
	for i := range labels {
		if isSearched(strings.Join(labels[:i], ".")) {
			return false, nil
		}
	}
	return true, nil
}

// isShortName reports whether labels read as SERVICE.NAMESPACE, POD.SERVICE or POD.SERVICE.NAMESPACE in this cluster.
// Pods go on asking for a Service that has been deleted before them.
func (r *Resolver) isShortName(ctx context.Context, labels []string) (bool, error) {
	if len(labels) > 3 {
		return false, nil
	}
	ctx, cancel := wait.WithTimeout(ctx, wait.APIServer)
	defer cancel()
	var services corev1.ServiceList
	var namespaces corev1.NamespaceList
	err := errors.Join(r.cluster.List(ctx, &services), r.cluster.List(ctx, &namespaces))
	for _, service := range services.Items {
		r.services[service.Name], r.services[service.Name+"."+service.Namespace] = true, true
	}
	last := labels[len(labels)-1]
	inNamespace := slices.ContainsFunc(namespaces.Items, func(namespace corev1.Namespace) bool { return namespace.Name == last })
	return r.services[strings.Join(labels[1:], ".")] || inNamespace && (len(labels) == 2 || !isTopLevel(last)), err
}

// isTopLevel is true of the public top-level domains, and of those that private networks use.
func isTopLevel(label string) bool {
	_, isPublic := publicsuffix.PublicSuffix(label)
	return isPublic || slices.Contains([]string{"test", "example", "internal", "local", "lan", "home", "corp"}, label)
}

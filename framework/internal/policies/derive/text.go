package derive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/platform"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/text/yamltext"
)

// Objects returns what YAML says, so that what is checked and proved is what is printed.
func (s Set) Objects() kube.Objects {
	objects, err := kube.Decode([]byte(s.YAML()))
	utilruntime.Must(err)
	return objects
}

// As returns the policies as a plugin reads them.
func (s Set) As(plugin netpol.Plugin) netpol.Policies {
	var objects []client.Object
	for _, object := range s.Objects() {
		object.SetNamespace(cmp.Or(object.GetNamespace(), anyInstance))
		objects = append(objects, object)
	}
	return netpol.Of(plugin, objects...)
}

// Target says what the policies are written for, as in "Cilium" or "eks and gke".
func (s Set) Target() string {
	switch {
	case len(s.Platforms) == 0:
		return s.Plugin.Name
	case s.Plugin.ID == netpol.AsDocumented.ID:
		return platform.InWords(s.Platforms)
	default:
		return s.Plugin.Name + " on " + platform.InWords(s.Platforms)
	}
}

// YAML returns the policies as manifests, under some remarks.
func (s Set) YAML(remarks ...string) string {
	var file yamltext.File
	file.Comment(0, fmt.Sprintf("Written by `wireproof policies` from the contract %s, for %s.", s.Contract, s.Target()))
	file.Comment(0, remarks...)
	for _, direction := range s.leftOpen {
		file.Comment(0, "LEFT OPEN: "+direction+", since all of it is unjudged.")
	}
	for _, gap := range s.Gaps {
		file.Comment(0, "NOT AS THE CONTRACT SAYS: "+gap+".")
	}
	for _, policy := range s.Policies {
		file.Line(0, "---")
		policy.write(&file, len(s.Platforms))
	}
	return file.String()
}

func (p Policy) write(file *yamltext.File, platforms int) {
	apiVersion, kind, selector := "networking.k8s.io/v1", "NetworkPolicy", "podSelector"
	if p.Cilium {
		apiVersion, kind, selector = "cilium.io/v2", "CiliumNetworkPolicy", "endpointSelector"
	}
	if p.why != "" {
		file.Comment(0, p.why)
	}
	metadata := map[string]string{"name": p.Name, "namespace": p.Namespace}
	if p.Namespace == "" {
		delete(metadata, "namespace")
	}
	if p.where != "" {
		file.Comment(0, p.where)
	}
	file.Key(0, "apiVersion", apiVersion)
	file.Key(0, "kind", kind)
	file.Key(0, "metadata", metadata)
	file.Line(0, "spec:")
	file.Key(1, selector, p.Selector)
	if !p.Cilium {
		file.Key(1, "policyTypes", p.types)
	}
	for i, rule := range p.Rules {
		if i == 0 || rule.Direction != p.Rules[i-1].Direction {
			file.Line(1, strings.ToLower(string(rule.Direction))+":")
		}
		file.Comment(2, rule.comments(platforms)...)
		rule.write(file)
	}
}

func (r Rule) comments(platforms int) []string {
	comments := []string{"For allow." + strings.Join(r.Paths, ", allow.") + "."}
	for _, host := range r.hosts {
		if slices.ContainsFunc(r.peers, func(peer peer) bool { return peer.host != "" }) {
			comments = append(comments, "For the host "+host+".")
		} else {
			comments = append(comments, "It also opens the way to the host "+host+". Without this rule, that needs one for outside addresses.")
		}
	}
	if len(r.NeededOn) < platforms {
		comments = append(comments, "Needed only on "+platform.InWords(r.NeededOn)+".")
	}
	if len(r.shapedBy) < len(r.NeededOn) {
		comments = append(comments, "Needed as wide as this only on "+platform.InWords(r.shapedBy)+".")
	}
	for _, peer := range r.peers {
		if peer.why != "" && !slices.Contains(comments, peer.why) {
			comments = append(comments, peer.why)
		}
	}
	if slices.ContainsFunc(r.ports, func(port contract.Port) bool { return port.Name != "" }) {
		comments = append(comments, "The contract allows a port by the peer's name for it, so a number would open more. OVN-Kubernetes resolves no name.")
	}
	return comments
}

func (r Rule) write(file *yamltext.File) {
	list, entities := netpol.Preposition(r.Direction), r.peers[0].entities
	type written struct {
		Port     any             `json:"port"`
		EndPort  int32           `json:"endPort,omitempty"`
		Protocol corev1.Protocol `json:"protocol"`
	}
	var ports []written
	for _, port := range r.ports {
		one := written{port.Number, port.End, port.Protocol}
		if port.Name != "" {
			one.Port = port.Name
		} else if entities != nil || r.peers[0].isForHosts() {
			one.Port = strconv.Itoa(int(port.Number))
		}
		ports = append(ports, one)
	}
	if first := r.peers[0]; first.isForHosts() {
		lookups := ""
		if first.watched {
			lookups = `, rules: {dns: [{matchPattern: "*"}]}`
		}
		field, items := first.inCilium()
		file.Line(2, "- toPorts: [{ports: "+yamltext.Inline(ports)+lookups+"}]")
		file.Key(3, field, items)
		return
	}
	if entities != nil {
		file.Line(2, "- toPorts: [{ports: "+yamltext.Inline(ports)+"}]")
		file.Key(3, list+"Entities", entities)
		return
	}
	file.Line(2, "- ports: "+yamltext.Inline(ports))
	if r.peers[0].standard != nil {
		file.Line(3, list+":")
	}
	for _, peer := range r.peers {
		switch one := peer.standard; {
		case one == nil:
		case one.IPBlock != nil:
			file.Line(4, "- ipBlock: "+yamltext.Inline(one.IPBlock))
		case one.NamespaceSelector == nil:
			file.Line(4, "- podSelector: "+yamltext.Inline(one.PodSelector))
		default:
			file.Line(4, "- namespaceSelector: "+yamltext.Inline(one.NamespaceSelector))
			if one.PodSelector != nil {
				file.Key(5, "podSelector", one.PodSelector)
			}
		}
	}
}

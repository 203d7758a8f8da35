package policies

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/policies/derive"
	"github.com/wireproof/wireproof/framework/internal/policy/netpol"
	"github.com/wireproof/wireproof/framework/internal/prove/flows"
	"github.com/wireproof/wireproof/framework/internal/prove/names"
	"github.com/wireproof/wireproof/framework/internal/result"
)

func TestNoHostThatTheContractLacksPassesInSilence(t *testing.T) {
	of, err := contract.Parse("c.yaml", []byte(`{version: 3, name: shop, platforms: [gke],
  parties: {till: {deployment: shop/till, restricted: true}, web: {deployment: shop/web, restricted: true}, outside: {outside: true}},
  classes: {bank: {host: bank.test}, news: {host: news.test}},
  allow: {dns: {from: [till, web], to: [dns, api-server]}, pay: {from: [till], to: [bank], ports: [443]}, read: {from: [web], to: [news], ports: [443]}}}`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	anyMail := *of
	anyMail.Unjudged = map[string]contract.Path{"mail": {From: []string{"till"}, To: []string{"outside"}, Ports: []contract.Port{contract.TCP(25)}}}
	call := func(from flows.End, host string, port int32) []flows.Connection {
		return []flows.Connection{{From: from, To: flows.End{Endpoint: netpol.Endpoint{External: true, Host: host}}, Port: contract.TCP(port)}}
	}
	for name, each := range map[string]struct {
		used     hostsUsed
		missing  error
		outcome  result.Outcome
		warnings int
	}{
		"an allowed call":      {hostsUsed{calls: call(till, "bank.test", 443), lookups: []names.Lookup{{Pod: till.Pod, Name: "bank.test"}}}, nil, result.Passed, 0},
		"another name":         {hostsUsed{calls: call(till, "ads.test", 443)}, nil, result.Failed, 0},
		"another party's name": {hostsUsed{calls: call(till, "news.test", 443)}, nil, result.Failed, 0},
		"another port":         {hostsUsed{calls: call(till, "bank.test", 80)}, nil, result.Failed, 0},
		"all the outside":      {hostsUsed{contract: &anyMail, calls: call(till, "mail.test", 25)}, nil, result.Passed, 0},
		"a stranger's": {
			hostsUsed{calls: call(stranger, "ads.test", 443), lookups: []names.Lookup{{Pod: stranger.Pod, Name: "ads.test"}}}, nil, result.Passed, 0,
		},
		"a lookup alone":    {hostsUsed{lookups: []names.Lookup{{Pod: till.Pod, Name: "ads.test"}}}, nil, result.Passed, 1},
		"an unknown asker":  {hostsUsed{lookups: []names.Lookup{{Name: "ads.test"}}}, nil, result.Passed, 1},
		"with no Hubble":    {hostsUsed{lookups: []names.Lookup{{Pod: till.Pod, Name: "ads.test"}}, callsUnseen: true}, nil, result.Unproved, 0},
		"an unsound record": {hostsUsed{}, errors.New("lost"), result.Unproved, 0},
	} {
		if each.used.contract == nil {
			each.used.contract = of
		}
		each.used.policies = derive.Set{Policies: []derive.Policy{{Party: "till", Namespace: "shop", Selector: &metav1.LabelSelector{MatchLabels: till.Labels}}}}
		g, spec := NewWithT(t), result.Spec{Outcome: result.Passed}
		uncalled, failure := each.used.judge(&spec, each.missing)
		conclude(&spec, failure)
		g.Expect(spec.Outcome).To(Equal(each.outcome), name)
		g.Expect(spec.Evidence.Warnings).To(HaveLen(each.warnings), name)
		g.Expect(uncalled).To(HaveLen(each.warnings), name)
	}
}

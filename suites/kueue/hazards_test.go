package kueue

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/contract"
)

func TestAdvisoriesFireAndStayQuiet(t *testing.T) {
	egress := func(rule string) networkingv1.NetworkPolicy {
		return *decode[networkingv1.NetworkPolicy](t, "{metadata: {name: out}, spec: {egress: ["+rule+"]}}")
	}
	kueue := func(available string) *unstructured.Unstructured {
		return object(t, `status: {conditions: [{type: Degraded, status: "True"}, {type: Available, reason: Why, status: "`+available+`"}]}`)
	}
	owned := func(owners string) *unstructured.Unstructured {
		return object(t, "{kind: Secret, metadata: {name: tls, ownerReferences: ["+owners+"]}}")
	}
	on := func(first, second string) []discoveryv1.EndpointSlice {
		return *decode[[]discoveryv1.EndpointSlice](t,
			"[{endpoints: [{targetRef: {name: a}, nodeName: "+first+"}, {targetRef: {name: b}, nodeName: "+second+"}]}]")
	}
	for name, test := range map[string]struct {
		findings []string
		says     string
	}{
		"K-ADV-1 dropped":          {apiServerShutOut("Cilium drops", []contract.Port{webhookPort}), "each manager's 9443/TCP"},
		"K-ADV-1 admitted":         {apiServerShutOut("Cilium drops", nil), ""},
		"K-ADV-2 still Available":  {availableWhileUnreachable(kueue("True"), 9*time.Second), "True/Why after its webhook and APIService had been unreachable for 9s"},
		"K-ADV-2 owns up":          {availableWhileUnreachable(kueue("False"), time.Second), ""},
		"K-ADV-3 no peer":          {apiPortOpenToAll(egress("{ports: [{port: 6443}]}")), "egress rule 0 of out allows 6443/TCP to any destination"},
		"K-ADV-3 every address":    {apiPortOpenToAll(egress("{ports: [{port: 6000, endPort: 7000}], to: [{ipBlock: {cidr: 0.0.0.0/0}}]}")), "any destination"},
		"K-ADV-3 every port":       {apiPortOpenToAll(egress("{}")), "any destination"},
		"K-ADV-3 one address":      {apiPortOpenToAll(egress("{ports: [{port: 6443}], to: [{ipBlock: {cidr: 10.0.0.1/32}}]}")), ""},
		"K-ADV-3 other ports":      {apiPortOpenToAll(egress("{ports: [{port: 443}, {port: 6443, protocol: UDP}, {port: dns}]}")), ""},
		"K-ADV-4 cut off":          {operatorCutOff(true, false), "had not restored the policy"},
		"K-ADV-4 restored":         {operatorCutOff(true, true), ""},
		"K-ADV-4 not restricted":   {operatorCutOff(false, false), ""},
		"K-ADV-5 names":            {namedPorts(egress("{ports: [{port: dns}, {port: 53}, {port: dns-tcp}]}")), "out gives ports by name: dns, dns-tcp"},
		"K-ADV-5 numbers":          {namedPorts(egress("{ports: [{port: 5353}, {protocol: UDP}]}")), ""},
		"K-ADV-6 no owner":         {ownerless(owned("")), "the Secret tls has no owner"},
		"K-ADV-6 owned":            {ownerless(owned("{kind: Kueue, name: cluster}")), ""},
		"K-ADV-7 a call fails":     {failedCalls([]error{nil, errors.New("unknown authority"), nil}), "1 of 3 admission calls failed"},
		"K-ADV-7 every call works": {failedCalls([]error{nil, nil}), ""},
		"K-ADV-8 together":         {managersTogether(on("one", "one")), "a and b all run on one"},
		"K-ADV-8 apart":            {managersTogether(on("one", "two")), ""},
	} {
		if got := strings.Join(test.findings, "\n"); (got == "") != (test.says == "") || !strings.Contains(got, test.says) {
			t.Errorf("%s: got %q, want %q", name, got, test.says)
		}
	}
}

func TestTheAPIServersOwnErrorIsNoLostCall(t *testing.T) {
	for err, own := range map[error]bool{
		apierrors.NewInternalError(errors.New("etcdserver: leader changed")):                   true,
		apierrors.NewUnauthorized(""):                                                          true,
		apierrors.NewInternalError(errors.New(`failed calling webhook "mclusterqueue.kb.io"`)): false,
		errors.New("it was accepted"):                                                          false,
	} {
		if endedBeforeTheWebhook(fmt.Errorf("so: %w", err)) != own {
			t.Errorf("%v: want %t", err, own)
		}
	}
}

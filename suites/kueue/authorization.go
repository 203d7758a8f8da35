package kueue

import (
	"context"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
	"github.com/wireproof/wireproof/framework/traffic"
)

// twoUsers takes a namespace. Only its member may list what is pending in its LocalQueues.
const twoUsers = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: plain, namespace: %[1]s}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: member, namespace: %[1]s}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: member, namespace: %[1]s}
rules:
  - {apiGroups: [visibility.kueue.x-k8s.io], resources: [localqueues/pendingworkloads], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: member, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: member}
subjects:
  - {kind: ServiceAccount, name: member, namespace: %[1]s}
`

func authorizationSpecs() {
	It("K-NET-11 shows pending workloads only to those who are allowed to see them",
		Label("traffic", "authorization", "expected"), suite.Needs(suite.ACluster), func(ctx SpecContext) {
			noteBridge(ctx)
			own, other := newHeldWorkload(ctx), newHeldWorkload(ctx)
			suite.Create(ctx, fmt.Sprintf(twoUsers, own))
			nobody, plain, member := user{name: "a client with no token"}, userOf(ctx, own, "plain"), userOf(ctx, own, "member")
			aggregator := throughAggregator(ctx)

			suite.Await(ctx, "an administrator lists a ClusterQueue's", suite.LeaderElected, listedAsPending(own))
			suite.Await(ctx, "a user who is bound in a namespace lists its LocalQueue's", suite.CachesFilled, aggregator.shows(member, ofLocalQueue(own)))

			var refusals []suite.Check
			for _, way := range append(toEachManager(ctx), aggregator) {
				refusals = append(refusals,
					way.refuses(nobody, ofClusterQueue(own)), way.refuses(nobody, ofLocalQueue(own)),
					way.refuses(plain, ofClusterQueue(own)), way.refuses(plain, ofLocalQueue(own)),
					way.refuses(member, ofClusterQueue(own)), way.refuses(member, ofLocalQueue(other)))
			}
			suite.Hold(suite.All(refusals...)(ctx))
		})
}

type user struct{ name, token string }

func userOf(ctx context.Context, namespace, account string) user {
	token, err := checks.TokenOf(ctx, contract.Name(namespace+"/"+account))
	suite.Must(err)
	return user{fmt.Sprintf("the ServiceAccount %s/%s", namespace, account), token}
}

func ofClusterQueue(name string) string { return "clusterqueues/" + name }

func ofLocalQueue(name string) string { return fmt.Sprintf("namespaces/%[1]s/localqueues/%[1]s", name) }

// visibilityWay is how a pod gets to the visibility API. Its request has the server, and no path yet.
type visibilityWay struct {
	name    string
	from    traffic.Member
	request traffic.Request
}

func throughAggregator(ctx context.Context) visibilityWay {
	address := traffic.ServiceAddress(ctx, contract.Service{Name: "default/kubernetes", Port: 443, Target: contract.TCP(6443)})
	roots := suite.Get(ctx, namespace+"/kube-root-ca.crt", &corev1.ConfigMap{}).Data["ca.crt"]
	request := traffic.Request{URL: "https://" + address.String(), ServerName: "kubernetes.default.svc", Roots: []byte(roots)}
	return visibilityWay{"the aggregator", traffic.Members(ctx, "neighbour")[0], request}
}

func toEachManager(ctx context.Context) (ways []visibilityWay) {
	served := suite.Contract().Certificates[visibilityCertificate]
	roots := suite.Get(ctx, served.Secret, &corev1.Secret{}).Data[corev1.TLSCertKey]
	from := traffic.Members(ctx, "neighbour")[0]
	for _, replica := range traffic.Members(ctx, manager) {
		request := traffic.Request{URL: "https://" + replica.At(served.Port).String(), ServerName: served.DNSNames()[0], Roots: roots}
		ways = append(ways, visibilityWay{fmt.Sprintf("%s %s", replica, served.Port), from, request})
	}
	return ways
}

func (w visibilityWay) ask(ctx context.Context, as user, queue string) (status int, err error) {
	request := w.request
	request.URL += fmt.Sprintf("/apis/%s/%s/%s/pendingworkloads", visibilityGroup, expectedVersion, queue)
	request.Token = as.token
	if status, _, err = w.from.Get(ctx, request); err != nil {
		err = fmt.Errorf("%s gives %s no answer about %s: %w", w.name, as.name, queue, err)
	}
	return status, err
}

func (w visibilityWay) shows(as user, queue string) suite.Check {
	return func(ctx context.Context) error {
		status, err := w.ask(ctx, as, queue)
		if err == nil && status != http.StatusOK {
			err = fmt.Errorf("%s answers %d when %s asks what is pending in %s", w.name, status, as.name, queue)
		}
		return err
	}
}

// refuses needs 403 for a token, since 401 would show only that the token is no good.
func (w visibilityWay) refuses(as user, queue string) suite.Check {
	return func(ctx context.Context) error {
		status, err := w.ask(ctx, as, queue)
		if err != nil || status == http.StatusForbidden || status == http.StatusUnauthorized && as.token == "" {
			return err
		}
		return fmt.Errorf("%s answers %d, and must refuse, when %s asks what is pending in %s", w.name, status, as.name, queue)
	}
}

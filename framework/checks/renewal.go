package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// This is how cmctl asks cert-manager for a renewal.
const issuing = `[{"op": "add", "path": "/status/conditions/-", "value":
	{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "message": "wireproof asked for a renewal", "lastTransitionTime": %q}}]`

// Renewal is the renewal of some of the contract's certificates.
type Renewal struct {
	before         map[string]certificate.Seen
	running, works suite.Check
}

// WillRenew is WillDisrupt for a renewal of the named certificates. The check works says that they are served and trusted.
func (h Health) WillRenew(ctx context.Context, works suite.Check, names ...string) Renewal {
	ginkgo.GinkgoHelper()
	renewal := Renewal{before: map[string]certificate.Seen{}, running: h.Running, works: works}
	h.WillDisrupt(ctx, renewal.recover, works)
	for _, name := range names {
		stored, err := certificate.Stored(ctx, suite.Contract().Certificates[name])
		suite.Must(err)
		renewal.before[name] = stored
	}
	return renewal
}

// recover follows a spec that failed. A renewal cannot be undone, but a new pod serves the new certificate.
func (r Renewal) recover(ctx context.Context) error {
	if !ginkgo.CurrentSpecReport().Failed() || r.works(ctx) == nil {
		return nil
	}
	servers := map[string]bool{}
	for name := range r.before {
		servers[suite.Contract().Certificates[name].Party] = true
	}
	for party := range servers {
		for _, pod := range suite.Pods(ctx, party) {
			if err := client.IgnoreNotFound(suite.Cluster().Delete(ctx, &pod)); err != nil {
				return err
			}
		}
	}
	return suite.Within(ctx, workloadRolled, InTurn(r.running, r.works))
}

// Begin asks for the new certificates.
func (r Renewal) Begin(ctx context.Context) {
	ginkgo.GinkgoHelper()
	for name := range r.before {
		suite.Must(askCertManager(ctx, suite.Contract().Certificates[name].Secret))
	}
}

func askCertManager(ctx context.Context, secret contract.Name) error {
	var list unstructured.UnstructuredList
	list.SetAPIVersion("cert-manager.io/v1")
	list.SetKind("CertificateList")
	if err := suite.Cluster().List(ctx, &list, client.InNamespace(secret.Key().Namespace)); err != nil {
		return err
	}
	for _, issued := range list.Items {
		if name, _, _ := unstructured.NestedString(issued.Object, "spec", "secretName"); name == secret.Key().Name {
			patch := fmt.Appendf(nil, issuing, time.Now().UTC().Format(time.RFC3339))
			return suite.Cluster().Status().Patch(ctx, &issued, client.RawPatch(types.JSONPatchType, patch))
		}
	}
	return fmt.Errorf("no Certificate of cert-manager's is kept in the Secret %s", secret)
}

// Finished passes once each Secret holds a new certificate, the subject is running, and the certificates work.
func (r Renewal) Finished(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(r.before)) {
		stored, err := certificate.Stored(ctx, suite.Contract().Certificates[name])
		if err != nil {
			return err
		}
		if stored.Equals(r.before[name]) == nil {
			return suite.Inconclusive(fmt.Errorf("cert-manager has not renewed %s", name))
		}
	}
	return InTurn(r.running, r.works)(ctx)
}

// CallsDuring makes a call again and again while something happens, and returns each outcome.
// The call runs in another goroutine, so it must not end the spec.
func CallsDuring(ctx context.Context, call suite.Check, happen func()) (outcomes []error) {
	calling, stop := context.WithCancel(ctx)
	var caller sync.WaitGroup
	// This runs when happen ends the spec, too.
	defer caller.Wait()
	defer stop()
	caller.Go(func() {
		wait.Until(func() { outcomes = append(outcomes, call(ctx)) }, betweenCalls, calling.Done())
	})
	happen()
	stop()
	caller.Wait()
	return outcomes
}

package checks

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/certificate"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/undo"
	"github.com/wireproof/wireproof/framework/internal/wait"
	"github.com/wireproof/wireproof/framework/suite"
)

// This is how cmctl asks cert-manager for a renewal.
const issuing = `[{"op": "add", "path": "/status/conditions/-", "value":
	{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "message": "wireproof asked for a renewal", "lastTransitionTime": %q}}]`

// Renewal is the renewal of one of the contract's certificates.
type Renewal struct {
	name           string
	before         certificate.Seen
	running, works suite.Check
}

// WillRenew is WillDisrupt for a renewal of the named certificate. The check works says that it is served and trusted.
func (h Health) WillRenew(ctx context.Context, works suite.Check, name string) Renewal {
	ginkgo.GinkgoHelper()
	renewal, refill := Renewal{name: name, running: h.Running, works: works}, InTurn()
	if triggerOf(name) != contract.AskCertManager {
		refill = borrow(ctx, undo.Change{Object: secretOf(name), Field: []string{"data"}, UnlessSet: []string{"data", corev1.TLSCertKey}})
	}
	h.WillDisrupt(ctx, InTurn(refill, renewal.recover), works)
	var err error
	renewal.before, err = certificate.Stored(ctx, suite.Contract().Certificates[name])
	suite.Must(err)
	return renewal
}

func secretOf(name string) *unstructured.Unstructured {
	return suite.Object("v1", "Secret", suite.Contract().Certificates[name].Secret)
}

// recover follows a spec that failed. A renewal cannot be undone, but a new pod serves the new certificate.
func (r Renewal) recover(ctx context.Context) error {
	if !ginkgo.CurrentSpecReport().Failed() || r.works(ctx) == nil {
		return nil
	}
	DeletePods(ctx, suite.Pods(ctx, suite.Contract().Certificates[r.name].Party)...)
	return suite.Within(ctx, wait.WorkloadRolled, InTurn(r.running, r.works))
}

// triggerOf is cert-manager unless the contract's lifecycle names another.
func triggerOf(name string) contract.Trigger {
	return cmp.Or(suite.Contract().Lifecycle.Renew[name], contract.AskCertManager)
}

// Begin asks for the new certificate.
func (r Renewal) Begin(ctx context.Context) {
	ginkgo.GinkgoHelper()
	switch triggerOf(r.name) {
	case contract.AskCertManager:
		suite.Must(askCertManager(ctx, suite.Contract().Certificates[r.name].Secret))
	case contract.DeleteSecret:
		suite.Must(suite.Cluster().Delete(ctx, secretOf(r.name)))
	case contract.EmptySecret:
		suite.Must(Merge(ctx, secretOf(r.name), "", "data", corev1.TLSCertKey))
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

// Finished passes once the Secret holds a new certificate, the subject is running, and the certificate works.
func (r Renewal) Finished(ctx context.Context) error {
	stored, err := certificate.Stored(ctx, suite.Contract().Certificates[r.name])
	switch {
	case err != nil:
		return err
	case stored.Equals(r.before) != nil:
		return InTurn(r.running, r.works)(ctx)
	case triggerOf(r.name) == contract.AskCertManager:
		return suite.Inconclusive(fmt.Errorf("cert-manager has not renewed %s", r.name))
	default:
		return fmt.Errorf("%s is the old certificate again", stored.Source)
	}
}

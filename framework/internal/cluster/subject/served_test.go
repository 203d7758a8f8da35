package subject

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fakeclientset "k8s.io/client-go/kubernetes/fake"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
)

// callingShop imitates an API server whose calls to the Service of the webhook "shop" fail for a cause, if there is one.
func callingShop(cause string) apicall.Caller {
	shop := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Webhooks: []admissionv1.ValidatingWebhook{
		{Name: "till.shop.test", ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "shop", Name: "till"}}},
	}}
	var copies []admissionv1.MutatingWebhook
	create := func(_ context.Context, _ client.WithWatch, object client.Object, _ ...client.CreateOption) error {
		if configuration, is := object.(*admissionv1.MutatingWebhookConfiguration); is {
			copies = configuration.Webhooks
			return nil
		}
		for _, webhook := range copies {
			switch {
			case webhook.ObjectSelector.MatchLabels["wireproof.dev/call"] != object.GetLabels()["wireproof.dev/call"]:
			case webhook.ClientConfig.Service.Name != "till":
				return fmt.Errorf("failed calling webhook %q: no such Service", webhook.Name)
			case cause != "":
				return fmt.Errorf("failed calling webhook %q: Post \"https://till.shop.svc\": %s", webhook.Name, cause)
			}
		}
		return nil
	}
	server := fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(shop).WithInterceptorFuncs(interceptor.Funcs{Create: create}).Build()
	return apicall.Caller{Cluster: &kube.Cluster{WithWatch: server, Clientset: fakeclientset.NewClientset()}}
}

func TestAWebhookIsServedOnlyOnceACallThroughItsServiceIsAnswered(t *testing.T) {
	g := NewWithT(t)
	shipped := kube.Objects{kube.Object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", client.ObjectKey{Name: "shop"})}
	g.Expect(served(t.Context(), callingShop(""), shipped)).To(Succeed())
	for _, cause := range []string{"connect: connection refused", "x509: certificate signed by unknown authority"} {
		g.Expect(served(t.Context(), callingShop(cause), shipped)).To(MatchError(ContainSubstring(cause)))
		g.Expect(served(t.Context(), callingShop(cause), nil)).To(Succeed(), "another's webhook is not waited for")
	}
}

package controller

import (
	"maps"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/wireproof/wireproof/reference/kueue/internal/manifests"
)

const apiServerPolicy = "NetworkPolicy/kueue-allow-egress-kube-apiserver"

func inNamespace(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: manifests.Namespace, Name: name}
}

func TestTheManagerWaitsForWhatItNeeds(t *testing.T) {
	for name, steps := range map[string][2]func(*cluster){
		"Secrets last":   {(*cluster).serveCRDs, (*cluster).issueCertificates},
		"discovery last": {(*cluster).issueCertificates, (*cluster).serveCRDs},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.reconcileTo(noCertManager)
			if len(c.applied) != 6 || c.applied[0] != apiServerPolicy {
				t.Errorf("want the six policies, the API server's first; applied %v", c.applied)
			}
			c.installCertManager()
			steps[0](c)
			c.reconcileTo(short)
			if c.manager() != nil {
				t.Fatal("the Deployment came too early")
			}
			steps[1](c)
			c.reconcileTo(short)
			if c.manager() == nil {
				t.Fatal("there is no Deployment")
			}
		})
	}
}

func TestASettledInstallationIsLeftAlone(t *testing.T) {
	c := newHealthyCluster(t)
	before := c.kueue()
	c.reconcile()
	for _, write := range c.applied {
		kind, _, _ := strings.Cut(write, "/")
		unwatched := slices.Contains([]string{"Issuer", "Certificate", "ServiceMonitor"}, kind) || write == "RoleBinding/kueue-visibility-server-auth-reader"
		if !unwatched {
			t.Errorf("applied %s again", write)
		}
	}
	if after := c.kueue(); after.Metadata.ResourceVersion != before.Metadata.ResourceVersion || after.Status.ReadyReplicas != 2 {
		t.Errorf("the resource went from %+v to %+v", before, after)
	}
}

func TestADriftedPolicyIsAppliedAgain(t *testing.T) {
	c := newHealthyCluster(t)
	for name, drift := range map[string]func(*networkingv1.NetworkPolicy) error{
		"deleted": func(policy *networkingv1.NetworkPolicy) error { return c.Delete(t.Context(), policy) },
		"widened": func(policy *networkingv1.NetworkPolicy) error {
			policy.Spec.Ingress[0].From = nil
			return c.Update(t.Context(), policy, client.FieldOwner("someone"))
		},
	} {
		key := inNamespace("kueue-allow-ingress-egress-webhook")
		var before, after networkingv1.NetworkPolicy
		c.must(c.Get(t.Context(), key, &before))
		c.must(drift(before.DeepCopy()))
		c.reconcile()
		c.must(c.Get(t.Context(), key, &after))
		if !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
			t.Errorf("%s: left as %+v", name, after.Spec)
		}
	}
}

func TestOnlyANewConfigurationRollsTheManager(t *testing.T) {
	c := newHealthyCluster(t)
	for _, step := range []struct {
		name       string
		change     func()
		rolls      bool
		conditions string
	}{
		{"the default profile, spelled out", func() { c.setTLSProfile("Intermediate") }, false, healthy},
		{"the Old profile", func() { c.setTLSProfile("Old") }, false, oldProfile},
		{"back to the default", func() { c.setTLSProfile("") }, false, healthy},
		{"a Secret goes", func() { c.must(c.Delete(t.Context(), named(secretKind, manifests.Namespace, "metrics-server-cert"))) }, false, healthy},
		{"cert-manager goes", func() { c.must(c.Delete(t.Context(), named(crdKind, "", certManagerCRDs[0]))) }, false, noCertManager},
		{"cert-manager returns", func() { c.create(crdKind, "", certManagerCRDs[0]) }, false, healthy},
		{"the Modern profile", func() { c.setTLSProfile("Modern") }, true, healthy},
		{"another framework", func() { c.setFrameworks("BatchJob") }, true, healthy},
	} {
		t.Log(step.name)
		before := c.manager().Spec.Template
		step.change()
		c.reconcileTo(step.conditions)
		if rolled := !equality.Semantic.DeepEqual(before, c.manager().Spec.Template); rolled != step.rolls {
			t.Errorf("%s: rolled is %t", step.name, rolled)
		}
	}
}

func TestDroppingAFrameworkKeepsTheOtherCABundles(t *testing.T) {
	c := newCluster(t)
	// This fake knows the schema, by which webhooks are merged one by one.
	c.Client = fake.NewClientBuilder().Build()
	applier := newApplier(client.WithFieldOwner(c.Client, "operator"), c.Client)
	register := func(frameworks ...string) {
		manager, err := c.reconciler.source.Manager(frameworks, manifests.TLS{})
		c.must(err)
		c.must(applier.apply(t.Context(), manager.Webhooks...))
	}
	register("TrainJob", "Deployment")
	key := client.ObjectKey{Name: "kueue-mutating-webhook-configuration"}
	var configuration admissionv1.MutatingWebhookConfiguration
	c.must(c.Get(t.Context(), key, &configuration))
	injection := admissionapply.MutatingWebhookConfiguration(key.Name)
	for _, webhook := range configuration.Webhooks {
		injection.WithWebhooks(admissionapply.MutatingWebhook().WithName(webhook.Name).
			WithClientConfig(admissionapply.WebhookClientConfig().WithCABundle([]byte("ca")...)))
	}
	c.must(c.Apply(t.Context(), injection, client.FieldOwner("injector"), client.ForceOwnership))

	register("TrainJob")
	c.must(c.Get(t.Context(), key, &configuration))
	got := map[string]string{}
	for _, webhook := range configuration.Webhooks {
		got[webhook.Name] = string(webhook.ClientConfig.CABundle)
	}
	want := map[string]string{"mclusterqueue.kb.io": "ca", "mresourceflavor.kb.io": "ca", "mtrainjob.kb.io": "ca", "mworkload.kb.io": "ca"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDeletingTheKueue(t *testing.T) {
	c := newHealthyCluster(t)
	var configMap corev1.ConfigMap
	c.must(c.Get(t.Context(), inNamespace("kueue-manager-config"), &configMap))
	if len(configMap.OwnerReferences) != 0 {
		t.Errorf("the ConfigMap is owned by %v", configMap.OwnerReferences)
	}
	// A finalizer stands in for the pods that a foreground deletion waits for.
	manager := c.manager()
	manager.Finalizers = []string{metav1.FinalizerDeleteDependents}
	c.must(c.Update(t.Context(), manager))
	c.must(c.Delete(t.Context(), named(kueueKind, "", singleton.Name)))

	c.reconcile()
	deploymentAt := slices.Index(c.deleted, "Deployment/kueue-controller-manager")
	for _, caller := range []string{
		"APIService/v1beta1.visibility.kueue.x-k8s.io",
		"APIService/v1beta2.visibility.kueue.x-k8s.io",
		"MutatingWebhookConfiguration/kueue-mutating-webhook-configuration",
		"ValidatingWebhookConfiguration/kueue-validating-webhook-configuration",
	} {
		if at := slices.Index(c.deleted, caller); at < 0 || at > deploymentAt {
			t.Errorf("%s must go before the Deployment: %v", caller, c.deleted)
		}
	}
	c.reconcile()
	if slices.Contains(c.deleted, "RoleBinding/kueue-leader-election-rolebinding") {
		t.Error("the manager lost its rights while it was still running")
	}

	manager = c.manager()
	manager.Finalizers = nil
	c.must(c.Update(t.Context(), manager))
	c.reconcile()
	if c.deleted[len(c.deleted)-1] != apiServerPolicy || !slices.Contains(c.deleted, "ConfigMap/kueue-manager-config") {
		t.Errorf("want the ConfigMap deleted, and the API server's policy last: %v", c.deleted)
	}
	if slices.Index(c.deleted, "Secret/metrics-server-cert") < slices.Index(c.deleted, "Certificate/metrics-certs") {
		t.Errorf("want a Secret deleted after its Certificate: %v", c.deleted)
	}
	if err := c.Get(t.Context(), singleton, objectOf(kueueKind)); !apierrors.IsNotFound(err) {
		t.Fatalf("the Kueue is still there: %v", err)
	}

	c.create(kueueKind, "", singleton.Name)
	c.setFrameworks("TrainJob", "Deployment")
	c.issueCertificates()
	c.reconcileTo(short)
	c.must(c.Get(t.Context(), inNamespace("kueue-manager-config"), &configMap))
	if c.manager() == nil {
		t.Error("the Deployment did not come back")
	}
}

package manifests

import (
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func render(t *testing.T, source *Source, profile string, frameworks ...string) Manager {
	t.Helper()
	tls, _, err := source.TLS(TLSProfile{Type: profile})
	must(t, err)
	manager, err := source.Manager(frameworks, tls)
	must(t, err)
	return manager
}

func TestTLSProfiles(t *testing.T) {
	source := load(t)
	for profile, want := range map[string]string{
		"":             "CHACHA20_POLY1305_SHA256\n  minVersion: VersionTLS12\n",
		"Intermediate": "CHACHA20_POLY1305_SHA256\n  minVersion: VersionTLS12\n",
		"Modern":       "tls:\n  minVersion: VersionTLS13\n",
	} {
		got := typed[corev1.ConfigMap](t, render(t, source, profile, "BatchJob").ConfigMap).Data[configurationKey]
		if !strings.Contains(got, want) {
			t.Errorf("profile %q: no %q in\n%s", profile, want, got)
		}
	}
	for _, profile := range []string{"Old", "Custom"} {
		want := `the TLS profile "` + profile + `" is not supported: use Intermediate, Modern or a Custom one from TLS 1.2 on`
		if _, _, err := source.TLS(TLSProfile{Type: profile}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACustomProfileGetsIANAsNames(t *testing.T) {
	profile := TLSProfile{Type: "Custom"}
	profile.Custom.MinTLSVersion, profile.Custom.Ciphers = "VersionTLS12", []string{"ECDHE-RSA-AES256-SHA", "DHE-RSA-AES128-GCM-SHA256"}
	settings, unknown, err := load(t).TLS(profile)
	must(t, err)
	if known, left := strings.Join(settings.CipherSuites, " "), strings.Join(unknown, " "); known != "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA" || left != "DHE-RSA-AES128-GCM-SHA256" {
		t.Errorf("got %s, and left out %s", known, left)
	}
}

func TestAnUnknownFrameworkIsNamed(t *testing.T) {
	if _, err := load(t).Manager([]string{"CronJob"}, TLS{}); err == nil || !strings.Contains(err.Error(), `"CronJob"`) {
		t.Errorf("got %v", err)
	}
}

func TestTheManagerRunsTheGivenImage(t *testing.T) {
	pod := typed[appsv1.Deployment](t, render(t, load(t), "", "BatchJob").Deployment).Spec.Template.Spec
	if got := pod.Containers[0].Image; got != "kueue:test" {
		t.Errorf("got %q", got)
	}
}

func TestWebhookSelection(t *testing.T) {
	source := load(t)
	names := func(frameworks ...string) []string {
		var all []string
		for _, configuration := range render(t, source, "", frameworks...).Webhooks {
			all = append(all, WebhookNames(configuration)...)
		}
		return all
	}
	for frameworks, want := range map[string]string{
		"BatchJob": "mclusterqueue mjob mresourceflavor mworkload vclusterqueue vcohort vjob vresourceflavor vworkload",
		"TrainJob Deployment": "mclusterqueue mdeployment mpod mresourceflavor mtrainjob mworkload " +
			"vclusterqueue vcohort vdeployment vpod vresourceflavor vtrainjob vworkload",
	} {
		if got := strings.ReplaceAll(strings.Join(names(strings.Fields(frameworks)...), " "), ".kb.io", ""); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", frameworks, got, want)
		}
	}
	for name, known := range source.frameworks {
		for _, kind := range known.Webhooks {
			if got := names(name); !slices.Contains(got, "m"+kind+".kb.io") || !slices.Contains(got, "v"+kind+".kb.io") {
				t.Errorf("%s: upstream lacks a webhook for %s", name, kind)
			}
		}
	}
}

func TestWebhooksCoverOnlyManagedNamespaces(t *testing.T) {
	configuration := typed[admissionv1.MutatingWebhookConfiguration](t, render(t, load(t), "", "Deployment").Webhooks[0])
	for _, webhook := range configuration.Webhooks {
		service := webhook.ClientConfig.Service
		if service.Namespace != Namespace || service.Name != "kueue-webhook-service" || !strings.HasPrefix(*service.Path, "/mutate-") {
			t.Errorf("%s calls %v", webhook.Name, service)
		}
		selector, err := metav1.LabelSelectorAsSelector(webhook.NamespaceSelector)
		must(t, err)
		for _, test := range []struct {
			namespace, managed string
			want               bool
		}{{"team", "true", true}, {"team", "", false}, {"kube-system", "true", false}, {Namespace, "true", false}} {
			set := labels.Set{corev1.LabelMetadataName: test.namespace, "kueue.openshift.io/managed": test.managed}
			if got := selector.Matches(set); got != test.want {
				t.Errorf("%s in %v: got %t", webhook.Name, set, got)
			}
		}
	}
}

package render

import (
	"cmp"
	"encoding/base64"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/internal/kube"
)

// ServiceCA does what OpenShift's service CA would for the objects that ask: it injects its certificate into them,
// and returns a Secret for each Service.
func ServiceCA(objects kube.Objects) (secrets kube.Objects, err error) {
	ca := newAuthority("the service CA")
	for _, object := range objects {
		asks := func(name string) string {
			return cmp.Or(object.GetAnnotations()["service.beta.openshift.io/"+name], object.GetAnnotations()["service.alpha.openshift.io/"+name])
		}
		if asks("inject-cabundle") == "true" {
			err = errors.Join(err, inject(object, ca.pem))
		}
		if name := asks("serving-cert-secret-name"); name != "" && object.GetKind() == "Service" {
			host := object.GetName() + "." + object.GetNamespace() + ".svc"
			issued, err := ca.issue(host, host+".cluster.local")
			if err != nil {
				return nil, err
			}
			issued.Namespace = object.GetNamespace()
			secrets = append(secrets, objectOf("v1", "Secret", name, issued))
		}
	}
	return secrets, err
}

func inject(object *unstructured.Unstructured, ca []byte) error {
	bundle := base64.StdEncoding.EncodeToString(ca)
	set := func(fields map[string]any, path ...string) {
		field, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		if config, ok := field.(map[string]any); ok && config["service"] != nil {
			config["caBundle"] = bundle
		}
	}
	switch object.GetKind() {
	case "ConfigMap":
		return unstructured.SetNestedField(object.Object, string(ca), "data", "service-ca.crt")
	case "APIService":
		set(object.Object, "spec")
	case "CustomResourceDefinition":
		set(object.Object, "spec", "conversion", "webhook", "clientConfig")
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, entry := range webhooks {
			webhook, _ := entry.(map[string]any)
			set(webhook, "clientConfig")
		}
	}
	return nil
}

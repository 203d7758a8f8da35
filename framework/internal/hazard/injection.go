package hazard

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/result"
	"github.com/wireproof/wireproof/framework/internal/text/prose"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
)

// The annotations by which cert-manager and OpenShift fill in a bundle.
const (
	fromCertificate = "cert-manager.io/inject-ca-from"
	fromSecret      = "cert-manager.io/inject-ca-from-secret"
	fromAPIServer   = "cert-manager.io/inject-apiserver-ca"
	allowInjection  = "cert-manager.io/allow-direct-injection"
	fromServiceCA   = "inject-cabundle"
	servingSecret   = "serving-cert-secret-name"
)

func openShiftAnnotation(annotations map[string]string, name string) string {
	return cmp.Or(annotations["service.beta.openshift.io/"+name], annotations["service.alpha.openshift.io/"+name])
}

func asksForInjection(c apihook.Hook) bool {
	return c.Annotations[fromCertificate]+c.Annotations[fromSecret] != "" ||
		c.Annotations[fromAPIServer] == "true" ||
		openShiftAnnotation(c.Annotations, fromServiceCA) == "true"
}

// certManagerCertificate is cert-manager's Certificate.
type certManagerCertificate struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SecretName  string   `json:"secretName"`
		DNSNames    []string `json:"dnsNames"`
		CommonName  string   `json:"commonName"`
		IPAddresses []string `json:"ipAddresses"`
		Usages      []string `json:"usages"`
		IsCA        bool     `json:"isCA"`
		IssuerRef   struct {
			Name  string `json:"name"`
			Kind  string `json:"kind"`
			Group string `json:"group"`
		} `json:"issuerRef"`
	} `json:"spec"`
}

func (c certManagerCertificate) object() result.Object {
	return result.Object{Kind: "Certificate", Namespace: c.Namespace, Name: c.Name}
}

func (c certManagerCertificate) isFor(host string) bool {
	return (&x509.Certificate{DNSNames: c.Spec.DNSNames}).VerifyHostname(host) == nil
}

// certificates returns them by namespace.
func (s *survey) certificates(ctx context.Context) map[string][]certManagerCertificate {
	if s.requests != nil {
		return s.requests
	}
	list := unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "cert-manager.io/v1", "kind": "CertificateList"}}
	if err := s.List(ctx, &list); !meta.IsNoMatchError(err) {
		s.have(kube.IgnoreNotCollected(err))
	}
	s.requests, s.requestsByName = map[string][]certManagerCertificate{}, map[string][]certManagerCertificate{}
	for _, item := range list.Items {
		var c certManagerCertificate
		s.have(runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &c))
		s.requests[c.Namespace] = append(s.requests[c.Namespace], c)
		for _, name := range append([]string{c.Name}, c.Spec.DNSNames...) {
			s.requestsByName[name] = append(s.requestsByName[name], c)
		}
	}
	return s.requests
}

// issuerOf returns an error for an Issuer that is not in the input, and an empty object for an issuer of another group.
func (s *survey) issuerOf(ctx context.Context, c *certManagerCertificate) (*unstructured.Unstructured, error) {
	reference := c.Spec.IssuerRef
	key := client.ObjectKey{Namespace: c.Namespace, Name: reference.Name}
	if reference.Kind == "ClusterIssuer" {
		key.Namespace = ""
	}
	issuer := kube.Object("cert-manager.io/v1", cmp.Or(reference.Kind, "Issuer"), key)
	if cmp.Or(reference.Group, "cert-manager.io") != "cert-manager.io" || s.Dump.MayHide("Issuer", key) {
		return issuer, nil
	}
	return issuer, s.Get(ctx, key, issuer)
}

func (s *survey) isSelfSigned(ctx context.Context, c *certManagerCertificate) bool {
	issuer, _ := s.issuerOf(ctx, c)
	_, found, _ := unstructured.NestedFieldNoCopy(issuer.Object, "spec", "selfSigned")
	return found
}

func badInjection(ctx context.Context, s *survey, one *server) {
	for _, c := range one.callers {
		annotations := c.Annotations
		source := cmp.Or(annotations[fromCertificate], annotations[fromSecret])
		namespace, name, _ := strings.Cut(source, "/")
		key := client.ObjectKey{Namespace: namespace, Name: name}
		switch {
		case source != "" && (namespace == "" || name == ""):
			s.report(fmt.Sprintf("%s takes its caBundle from %q, which is not NAMESPACE/NAME, so nothing is injected.", title(c.Object()), source),
				"Put the namespace before the name in the annotation.", c.Object())
		case annotations[fromCertificate] != "":
			s.injectedFromCertificate(ctx, one, c, key)
		case annotations[fromSecret] != "":
			s.injectedFromSecret(ctx, c, key)
		case openShiftAnnotation(c.Annotations, fromServiceCA) == "true" && one.found != nil && openShiftAnnotation(one.found.Annotations, servingSecret) == "":
			s.report(
				fmt.Sprintf("%s trusts OpenShift's service CA, but %s does not ask that CA for a certificate.",
					title(c.Object()), title(one.serviceObject())),
				"Annotate the Service with service.beta.openshift.io/"+servingSecret+", and mount that Secret.", one.serviceObject(), c.Object())
		}
	}
}

func (s *survey) injectedFromSecret(ctx context.Context, c apihook.Hook, key client.ObjectKey) {
	takes := fmt.Sprintf("%s takes its caBundle from Secret %s", title(c.Object()), key)
	var secret corev1.Secret
	switch err := s.Get(ctx, key, &secret); {
	// Beside a manifest, the Secret may be one that the server makes when it starts.
	case apierrors.IsNotFound(err) && c.Stored && !s.Dump.MayHide("Secret", key):
		s.report(takes+", which does not exist.", "Name the Secret that holds the CA in "+fromSecret+".", c.Object())
	case err != nil:
		s.have(kube.IgnoreNotCollected(client.IgnoreNotFound(err)))
	case secret.Annotations[allowInjection] != "true":
		s.report(takes+", which does not allow that, so nothing is injected.", "Annotate the Secret with "+allowInjection+`: "true".`,
			result.Object{Kind: "Secret", Namespace: key.Namespace, Name: key.Name}, c.Object())
	}
}

func (s *survey) injectedFromCertificate(ctx context.Context, one *server, c apihook.Hook, key client.ObjectKey) {
	takes := fmt.Sprintf("%s takes its caBundle from Certificate %s", title(c.Object()), key)
	beside := s.certificates(ctx)[key.Namespace]
	at := slices.IndexFunc(beside, func(other certManagerCertificate) bool { return other.Name == key.Name })
	if at < 0 {
		s.missingCertificate(ctx, one, c, key, takes)
		return
	}
	source := &beside[at]
	if issuer, err := s.issuerOf(ctx, source); apierrors.IsNotFound(err) {
		s.report(
			fmt.Sprintf("%s, whose %s %s does not exist, so it is never issued.",
				takes, issuer.GetKind(), prose.Join("/", issuer.GetNamespace(), issuer.GetName())),
			"Correct the Certificate's issuerRef.", source.object(), c.Object())
		return
	}
	// Certificates of one CA give the same bundle, and self-signed ones do not.
	isSibling := func(other certManagerCertificate) bool {
		return other.object() != source.object() && other.Spec.IssuerRef == source.Spec.IssuerRef && other.isFor(one.Host)
	}
	servers := s.certificates(ctx)[cmp.Or(one.Service.Namespace, key.Namespace)]
	if source.Spec.IsCA || !s.isSelfSigned(ctx, source) && slices.ContainsFunc(servers, isSibling) {
		return
	}
	mountsAnother := func(w *workload.Workload) bool {
		return len(w.Secrets) > 0 && !slices.Contains(w.Secrets, source.Spec.SecretName)
	}
	switch {
	case !source.isFor(one.Host):
		s.report(fmt.Sprintf("%s, whose dnsNames %q lack %s.", takes, source.Spec.DNSNames, one.Host),
			fmt.Sprintf("Add %s to its dnsNames, or name the server's own Certificate.", one.Host), source.object(), c.Object())
	case len(one.backends) > 0 && !slices.ContainsFunc(one.backends, func(w *workload.Workload) bool { return !mountsAnother(w) }):
		w := one.backends[0]
		s.report(fmt.Sprintf("%s, which writes Secret %s, but %s mounts only %s.", takes, source.Spec.SecretName, w.Title(), strings.Join(w.Secrets, ", ")),
			"Mount the Secret that the Certificate writes, or correct its secretName.", w.Object(), source.object(), c.Object())
	}
}

func (s *survey) missingCertificate(ctx context.Context, one *server, c apihook.Hook, key client.ObjectKey, takes string) {
	if s.Dump.MayHide("Certificate", key) {
		return
	}
	// One for this server, in another namespace, shows that the annotation was left behind.
	others := slices.Concat(s.certificates(ctx)[key.Namespace], s.requestsByName[one.Host])
	if !c.Stored {
		others = append(others, s.requestsByName[key.Name]...)
	}
	var near []string
	for _, other := range others {
		if other.Name == key.Name && !s.areApart(other.Namespace, key.Namespace) {
			return
		}
		near = append(near, other.Namespace+"/"+other.Name)
	}
	if len(near) > 0 || apierrors.IsNotFound(s.Get(ctx, key, kube.Object("cert-manager.io/v1", "Certificate", key))) {
		s.report(
			fmt.Sprintf("%s, which does not exist (there is only %s), so the bundle is never filled in.",
				takes, cmp.Or(prose.Few(near, 3), "no other")),
			"Name the Certificate of the server in "+fromCertificate+".", c.Object())
	}
}

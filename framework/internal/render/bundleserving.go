package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"
)

// csvWebhook shares its rules, policies and selectors with the webhook that it becomes.
type csvWebhook struct {
	admissionv1.MutatingWebhook `json:",inline"`

	Type           string              `json:"type"`
	GenerateName   string              `json:"generateName"`
	DeploymentName string              `json:"deploymentName"`
	ContainerPort  int32               `json:"containerPort"`
	TargetPort     *intstr.IntOrString `json:"targetPort"`
	WebhookPath    *string             `json:"webhookPath"`
	ConversionCRDs []string            `json:"conversionCRDs"`
}

type csvAPIService struct {
	Group          string `json:"group"`
	Version        string `json:"version"`
	DeploymentName string `json:"deploymentName"`
	ContainerPort  int32  `json:"containerPort"`
}

// server is a deployment that the API server calls.
type server struct {
	service string
	ca      []byte
	ports   []corev1.ServicePort
}

// serve registers the webhooks and APIServices, and gives each deployment behind one a Service and a certificate.
func (o *installation) serve() error {
	servers := map[string]*server{}
	for _, webhook := range o.Spec.Webhooks {
		port := cmp.Or(webhook.ContainerPort, 443)
		to, err := o.expose(servers, webhook.DeploymentName, port, ptr.Deref(webhook.TargetPort, intstr.FromInt32(port)))
		if err == nil {
			err = o.register(webhook, admissionv1.WebhookClientConfig{
				CABundle: to.ca, Service: &admissionv1.ServiceReference{Namespace: o.namespace, Name: to.service, Path: webhook.WebhookPath, Port: &port},
			})
		}
		if err != nil {
			return fmt.Errorf("the webhook %s: %w", webhook.GenerateName, err)
		}
	}
	for _, api := range o.Spec.APIServices.Owned {
		name, port := api.Version+"."+api.Group, cmp.Or(api.ContainerPort, 443)
		to, err := o.expose(servers, api.DeploymentName, port, intstr.FromInt32(port))
		if err != nil {
			return fmt.Errorf("the APIService %s: %w", name, err)
		}
		o.add(apiregistrationv1.SchemeGroupVersion.String(), "APIService", name, &apiregistrationv1.APIService{Spec: apiregistrationv1.APIServiceSpec{
			Group: api.Group, Version: api.Version, GroupPriorityMinimum: 2000, VersionPriority: 15,
			CABundle: to.ca, Service: &apiregistrationv1.ServiceReference{Namespace: o.namespace, Name: to.service, Port: &port},
		}})
	}
	return nil
}

func (o *installation) register(webhook csvWebhook, client admissionv1.WebhookClientConfig) error {
	hook := webhook.MutatingWebhook
	hook.Name, hook.ClientConfig = webhook.GenerateName, client
	if !o.watchesAll() {
		hook.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: o.namespace}}
	}
	switch webhook.Type {
	case "ValidatingAdmissionWebhook":
		hook.ReinvocationPolicy = nil
		fallthrough
	case "MutatingAdmissionWebhook":
		kind := strings.TrimSuffix(webhook.Type, "AdmissionWebhook") + "WebhookConfiguration"
		o.add(admissionv1.SchemeGroupVersion.String(), kind, hook.Name, &admissionv1.MutatingWebhookConfiguration{
			Webhooks: []admissionv1.MutatingWebhook{hook},
		})
	case "ConversionWebhook":
		for _, name := range webhook.ConversionCRDs {
			at := o.find("CustomResourceDefinition", name)
			if at < 0 {
				return fmt.Errorf("it converts %s, and the bundle holds no such CRD", name)
			}
			crd := o.objects[at].Object
			conversion := map[string]any{"strategy": "Webhook", "webhook": map[string]any{"clientConfig": fieldsOf(&client)}}
			err := errors.Join(
				unstructured.SetNestedField(crd, conversion, "spec", "conversion"),
				unstructured.SetNestedStringSlice(crd, hook.AdmissionReviewVersions, "spec", "conversion", "webhook", "conversionReviewVersions"))
			if err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("its type %q is none of ValidatingAdmissionWebhook, MutatingAdmissionWebhook and ConversionWebhook", webhook.Type)
	}
	return nil
}

// expose adds a port to a deployment's Service.
func (o *installation) expose(servers map[string]*server, name string, port int32, target intstr.IntOrString) (*server, error) {
	deployments := o.Spec.Install.Spec.Deployments
	at := slices.IndexFunc(deployments, func(deployment csvDeployment) bool { return deployment.Name == name })
	if at < 0 || deployments[at].Spec.Selector == nil {
		return nil, fmt.Errorf("there is no deployment %q with a selector", name)
	}
	spec := &deployments[at].Spec
	if servers[name] == nil {
		service := strings.ReplaceAll(name, ".", "-") + "-service"
		ca, err := o.certify(service, &spec.Template)
		if err != nil {
			return nil, err
		}
		servers[name] = &server{service: service, ca: ca}
	}
	to := servers[name]
	if !slices.ContainsFunc(to.ports, func(known corev1.ServicePort) bool { return known.Port == port }) {
		to.ports = append(to.ports, corev1.ServicePort{Name: strconv.Itoa(int(port)), Port: port, TargetPort: target})
	}
	o.add("v1", "Service", to.service, &corev1.Service{Spec: corev1.ServiceSpec{Selector: spec.Selector.MatchLabels, Ports: to.ports}})
	return to, nil
}

// certify gives pods a serving certificate where the libraries look for one, and the rights to check a caller. It returns the CA.
func (o *installation) certify(service string, pod *corev1.PodTemplateSpec) ([]byte, error) {
	short, secret := service+"."+o.namespace, service+"-cert"
	ca := newAuthority("OLM")
	issued, err := ca.issue(short, short+".svc", short+".svc.cluster.local")
	if err != nil {
		return nil, err
	}
	issued.Data["olmCAKey"] = ca.pem
	o.add("v1", "Secret", secret, issued)
	mount(&pod.Spec, "apiservice-cert", "/apiserver.local.config/certificates", secret, "apiserver")
	mount(&pod.Spec, "webhook-cert", "/tmp/k8s-webhook-server/serving-certs", secret, "tls")
	// A new CA restarts the pods, which may not reload their certificate.
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "olmcahash", digest(ca.pem))
	o.bind(service+"-system:auth-delegator", "ClusterRole", "system:auth-delegator", pod.Spec.ServiceAccountName)
	o.bind(service+"-auth-reader", "Role", "extension-apiserver-authentication-reader", pod.Spec.ServiceAccountName).SetNamespace(metav1.NamespaceSystem)
	return ca.pem, nil
}

// mount replaces a volume of that name, and whatever is mounted at that folder.
func mount(pod *corev1.PodSpec, name, folder, secret, file string) {
	replaced := map[string]bool{name: true}
	for i := range pod.Containers {
		container := &pod.Containers[i]
		container.VolumeMounts = append(slices.DeleteFunc(container.VolumeMounts, func(old corev1.VolumeMount) bool {
			replaced[old.Name] = replaced[old.Name] || strings.TrimSuffix(old.MountPath, "/") == folder
			return replaced[old.Name]
		}), corev1.VolumeMount{Name: name, MountPath: folder})
	}
	pod.Volumes = append(slices.DeleteFunc(pod.Volumes, func(old corev1.Volume) bool { return replaced[old.Name] }), corev1.Volume{
		Name: name,
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret, Items: []corev1.KeyToPath{
			{Key: corev1.TLSCertKey, Path: file + ".crt"}, {Key: corev1.TLSPrivateKeyKey, Path: file + ".key"},
		}}},
	})
}

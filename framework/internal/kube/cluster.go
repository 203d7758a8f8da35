// Package kube talks to an API server.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is a connection to one cluster.
type Cluster struct {
	client.WithWatch
	Kubeconfig string
	Config     *rest.Config
	Clientset  kubernetes.Interface
	// Run is set, before the first request, in a cluster that wireproof did not create.
	Run *Run

	failures failures
	// unwatchable has the paths at which a watch was refused.
	unwatchable sync.Map
}

// NewScheme knows the kinds that wireproof reads as Go types.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme)
	utilruntime.Must(types.AddToScheme(scheme))
	return scheme
}

// Connect opens the current context of a kubeconfig file.
func Connect(kubeconfig string) (*Cluster, error) { return Access{Kubeconfig: kubeconfig}.Connect() }

// silenceLibraries, since they log what they also return as errors. Their loggers may not be set while another client is in use.
var silenceLibraries = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
})

// Connect reads one kubeconfig file, and nothing from the environment.
func (a Access) Connect() (*Cluster, error) {
	silenceLibraries()
	loaded, err := a.load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*loaded, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.UserAgent = "wireproof"
	config.WarningHandler = rest.NoWarnings{}

	plain, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{Kubeconfig: a.Kubeconfig, Config: config}
	recorded := &http.Client{Transport: transport{next: cmp.Or(plain.Transport, http.DefaultTransport), cluster: cluster}}
	if cluster.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: NewScheme(), HTTPClient: recorded}); err != nil {
		return nil, err
	}
	cluster.Clientset, err = kubernetes.NewForConfigAndClient(config, recorded)
	return cluster, err
}

// Object names an object of any kind.
func Object(apiVersion, kind string, key client.ObjectKey) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	return object
}

// Describe returns KIND/NAME, with the namespace if there is one.
func Describe(object *unstructured.Unstructured) string {
	if object.GetNamespace() == "" {
		return object.GetKind() + "/" + object.GetName()
	}
	return object.GetKind() + "/" + object.GetNamespace() + "/" + object.GetName()
}

// Version asks the API server for its version.
func (c *Cluster) Version(ctx context.Context) (string, error) {
	body, err := c.Clientset.CoreV1().RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	return info.GitVersion, err
}

// KindsEndingIn returns the served kinds whose names end so, each in its preferred version.
func (c *Cluster) KindsEndingIn(suffix string) (found []metav1.APIResource, err error) {
	lists, err := discovery.ServerPreferredResources(c.Clientset.Discovery())
	// A group whose own server is down, as the metrics' often is, is left out. Kinds that we know are asked for by name.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if strings.HasSuffix(resource.Kind, suffix) && slices.Contains(resource.Verbs, "list") {
				resource.Group, resource.Version, _ = strings.Cut(list.GroupVersion, "/")
				found = append(found, resource)
			}
		}
	}
	return found, nil
}

// ServedGroups asks the API server for its API groups. One whose own server is down is among them.
func (c *Cluster) ServedGroups(ctx context.Context) (names []string, err error) {
	var list metav1.APIGroupList
	err = c.Clientset.CoreV1().RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&list)
	for _, group := range list.Groups {
		names = append(names, group.Name)
	}
	return names, err
}

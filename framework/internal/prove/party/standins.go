package party

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	// AgentContainer is the name of the agent's container in a stand-in and on a node.
	AgentContainer = "agent"
	// StandInLabel marks a namespace or CRD that only imitates a real one.
	StandInLabel  = "wireproof.dev/stand-in"
	contractLabel = "wireproof.dev/contract"
	specKey       = "wireproof.dev/spec"
	partyLabel    = "wireproof.dev/party"
)

func standInLabels(contractName, party string) map[string]string {
	return map[string]string{contractLabel: contractName, partyLabel: party}
}

// Restricted is the security context of every agent in a pod's network. It meets restricted Pod Security.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

// StandIns runs the stand-in pods of contracts, and remembers what it created.
type StandIns struct {
	Cluster    *kube.Cluster
	AgentImage string

	mutex   sync.Mutex
	created kube.Objects
}

// Created returns the namespaces and pods that did not exist before.
func (s *StandIns) Created() kube.Objects {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.created)
}

// Ensure brings a contract's stand-ins up to date, spread over the workers, and waits until they run.
func (s *StandIns) Ensure(ctx context.Context, of *contract.Contract) error {
	workers, err := s.workers(ctx)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	var placed []client.ObjectKey
	for _, name := range of.Expand(contract.Everyone) {
		standIn := of.Parties[name].StandIn
		if standIn == nil {
			continue
		}
		if isReal, err := yieldsToReal(ctx, s.Cluster, *standIn); err != nil {
			return err
		} else if isReal {
			continue
		}
		if err := s.ensureNamespace(ctx, of, standIn.Namespace); err != nil {
			return err
		}
		for replica := range max(1, standIn.Replicas) {
			pod := s.pod(of.Name, name, *standIn, replica, workers[len(placed)%len(workers)])
			placed = append(placed, client.ObjectKeyFromObject(pod))
			group.Go(func() error {
				return wait.For(groupCtx, wait.SubjectReady, func(ctx context.Context) error { return s.converge(ctx, pod) })
			})
		}
	}
	return errors.Join(group.Wait(), s.removeOthers(ctx, of, placed))
}

// removeOthers removes the stand-ins that only an earlier edition of a contract asked for.
func (s *StandIns) removeOthers(ctx context.Context, of *contract.Contract, wanted []client.ObjectKey) error {
	var pods corev1.PodList
	err := s.Cluster.List(ctx, &pods, client.MatchingLabels{contractLabel: of.Name})
	for _, pod := range pods.Items {
		if pod.Annotations[specKey] != "" && !slices.Contains(wanted, client.ObjectKeyFromObject(&pod)) {
			err = errors.Join(err, client.IgnoreNotFound(s.Cluster.Delete(ctx, &pod)))
		}
	}
	return err
}

func (s *StandIns) workers(ctx context.Context) ([]string, error) {
	var nodes corev1.NodeList
	if err := s.Cluster.List(ctx, &nodes); err != nil {
		return nil, err
	}
	var all, workers []string
	for _, node := range nodes.Items {
		all = append(all, node.Name)
		if _, isControlPlane := node.Labels[controlPlaneLabel]; !isControlPlane {
			workers = append(workers, node.Name)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the cluster at %s has no node", s.Cluster.Config.Host)
	}
	if len(workers) == 0 {
		return all, nil
	}
	return workers, nil
}

// ensureNamespace never relabels a namespace that it did not create: the labels may be what is under test.
func (s *StandIns) ensureNamespace(ctx context.Context, of *contract.Contract, name string) error {
	wanted := namespaceLabels(of, name)
	// The annotation records a contract's labels, so that one that is edited out of it can be taken off again.
	record := of.Name + ".wireproof.dev/labels"
	namespace := kube.Object("v1", "Namespace", client.ObjectKey{Name: name})
	namespace.SetLabels(labels.Merge(wanted, labels.Set{StandInLabel: "true"}))
	namespace.SetAnnotations(map[string]string{record: wanted.String()})
	if err := s.Cluster.Create(ctx, namespace); !apierrors.IsAlreadyExists(err) {
		if err == nil {
			s.remember(namespace.GetKind(), namespace)
		}
		return err
	}
	if err := s.Cluster.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); err != nil {
		return err
	}
	has, recorded := namespace.GetLabels(), namespace.GetAnnotations()[record]
	switch {
	case labels.SelectorFromSet(wanted).Matches(labels.Set(has)) && (recorded == "" || recorded == wanted.String()):
		return nil
	case has[StandInLabel] == "":
		return fmt.Errorf("a stand-in needs the labels %v on the namespace %s, which exists without them", wanted, name)
	default:
		earlier, _ := labels.ConvertSelectorToLabelsMap(recorded)
		maps.DeleteFunc(has, func(key, _ string) bool { return earlier.Has(key) })
		namespace.SetLabels(labels.Merge(has, wanted))
		namespace.SetAnnotations(labels.Merge(namespace.GetAnnotations(), labels.Set{record: wanted.String()}))
		return s.Cluster.Update(ctx, namespace)
	}
}

// namespaceLabels returns the labels that all of a contract's stand-ins give a namespace.
func namespaceLabels(of *contract.Contract, name string) labels.Set {
	all := labels.Set{}
	for _, party := range of.Parties {
		if party.StandIn != nil && party.StandIn.Namespace == name {
			maps.Copy(all, party.StandIn.NamespaceLabels)
		}
	}
	return all
}

func (s *StandIns) remember(kind string, object client.Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.created = append(s.created, kube.Object("v1", kind, client.ObjectKeyFromObject(object)))
}

func (s *StandIns) pod(contractName, party string, standIn contract.StandIn, replica int, node string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: standIn.Namespace, Name: fmt.Sprintf("%s-%d", party, replica), Labels: standInLabels(contractName, party)},
		Spec: corev1.PodSpec{
			NodeName:                      node,
			AutomountServiceAccountToken:  new(false),
			TerminationGracePeriodSeconds: ptr.To[int64](1),
			Containers: []corev1.Container{{
				Name: AgentContainer, Image: s.AgentImage, Args: []string{"idle"}, Ports: standIn.ContainerPorts(), SecurityContext: Restricted(),
			}},
		},
	}
	maps.Copy(pod.Labels, standIn.Labels)
	described, _ := json.Marshal(standIn)
	pod.Annotations = map[string]string{specKey: cache.Key(contractName, described, node)}
	return pod
}

func (s *StandIns) converge(ctx context.Context, wanted *corev1.Pod) error {
	key := client.ObjectKeyFromObject(wanted)
	var pod corev1.Pod
	switch err := s.Cluster.Get(ctx, key, &pod); {
	case apierrors.IsNotFound(err):
		err := s.Cluster.Create(ctx, wanted.DeepCopy())
		// A new namespace gets its service account a moment later.
		if err != nil && !strings.Contains(err.Error(), "service account") {
			return wait.Final(err)
		}
		if err == nil {
			s.remember("Pod", wanted)
		}
		return fmt.Errorf("the stand-in %s is not there yet", key)
	case err != nil:
		return err
	case pod.Annotations[specKey] == "":
		return wait.Final(fmt.Errorf("the pod %s is not a stand-in, and has the name of one: rename the party", key))
	case pod.Annotations[specKey] != wanted.Annotations[specKey] || pod.Status.Phase == corev1.PodFailed:
		return errors.Join(fmt.Errorf("the stand-in %s is being replaced", key), s.Cluster.Delete(ctx, &pod))
	case pod.DeletionTimestamp == nil && kube.PodReady(&pod):
		return nil
	case kube.CannotStart(&pod) != "":
		return wait.Final(fmt.Errorf("the stand-in %s cannot start: %s", key, kube.CannotStart(&pod)))
	default:
		return fmt.Errorf("the stand-in %s is %s", key, pod.Status.Phase)
	}
}

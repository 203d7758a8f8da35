package party

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/cache"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/wait"
)

const (
	contractLabel = "wireproof.dev/contract"
	specKey       = "wireproof.dev/spec"
	partyLabel    = "wireproof.dev/party"
)

func standInLabels(contractName, party string) map[string]string {
	return map[string]string{contractLabel: contractName, partyLabel: party}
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
	workers, err := workers(ctx, s.Cluster)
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

func (s *StandIns) remember(kind string, object client.Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.created = append(s.created, kube.Object("v1", kind, client.ObjectKeyFromObject(object)))
}

func (s *StandIns) pod(contractName, party string, standIn contract.StandIn, replica int, node string) *corev1.Pod {
	key := client.ObjectKey{Namespace: standIn.Namespace, Name: fmt.Sprintf("%s-%d", party, replica)}
	pod := agentPod(key, s.AgentImage, node, standIn.ContainerPorts())
	pod.Labels = labels.Merge(standInLabels(contractName, party), standIn.Labels)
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
		if err != nil && !lacksServiceAccount(err) {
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

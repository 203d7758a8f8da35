package operand

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

// AwaitLeavers waits until none of some pods is on its way out: deleted, or about to be with its owner or its namespace.
func AwaitLeavers(ctx context.Context, reader client.Reader, pods []*corev1.Pod) error {
	return wait.For(ctx, wait.Removal, func(ctx context.Context) error {
		fresh := newWatch(reader, nil)
		for _, known := range pods {
			now, namespace := &history{Pod: &corev1.Pod{}}, &corev1.Namespace{}
			if err := reader.Get(ctx, client.ObjectKeyFromObject(known), now.Pod); client.IgnoreNotFound(err) != nil {
				return err
			} else if err != nil {
				continue
			}
			if err := reader.Get(ctx, client.ObjectKey{Name: known.Namespace}, namespace); err != nil {
				return err
			}
			if err := fresh.addOwners(ctx, now); err != nil {
				return err
			}
			isDeleted := func(owner *unstructured.Unstructured) bool { return owner.GetDeletionTimestamp() != nil }
			if now.DeletionTimestamp != nil || namespace.DeletionTimestamp != nil || now.orphaned || slices.ContainsFunc(now.owners, isDeleted) {
				return fmt.Errorf("the pod %s/%s is not gone yet", known.Namespace, known.Name)
			}
		}
		return nil
	})
}

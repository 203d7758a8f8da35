package checks

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/cluster/undo"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/suite"
)

// Borrow must come before a spec changes a field of an object, or deletes the object. The field is given by its keys, and is "spec" if none is.
// When the spec ends, the field is put back as it is now, or the object is made again. The returned check does that sooner.
// In an existing cluster the undo is recorded first, so that "wireproof down" or the next run applies it if this run is killed.
func Borrow(ctx context.Context, object *unstructured.Unstructured, field ...string) suite.Check {
	ginkgo.GinkgoHelper()
	if len(field) == 0 {
		field = []string{"spec"}
	}
	return borrow(ctx, undo.Change{Object: object, Field: field})
}

// BorrowCondition is Borrow for one of an object's status conditions.
func BorrowCondition(ctx context.Context, object *unstructured.Unstructured, conditionType string) {
	ginkgo.GinkgoHelper()
	borrow(ctx, undo.Change{Object: object, Condition: conditionType})
}

func borrow(ctx context.Context, change undo.Change) suite.Check {
	ginkgo.GinkgoHelper()
	change.Object = change.Object.DeepCopy()
	suite.Must(suite.Cluster().Get(ctx, client.ObjectKeyFromObject(change.Object), change.Object))
	cluster := ginkgorun.Current().Cluster()
	var record client.Object
	if cluster.Run != nil {
		var err error
		record, err = undo.Record(ctx, cluster, change)
		suite.Must(err)
	}
	putBack := func(ctx context.Context) error { return change.PutBack(ctx, cluster) }
	ginkgorun.Current().CleanUp(func(ctx context.Context) error {
		if err := putBack(ctx); err != nil || record == nil {
			return err
		}
		return client.IgnoreNotFound(cluster.Delete(ctx, record))
	})
	return putBack
}

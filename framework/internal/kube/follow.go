package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/wait"
)

// Follow hands over each object of a kind before it returns, and then each new version, one at a time, until ctx ends.
// It may hand one over twice. If it cannot go on, it ends ctx with the cause.
func Follow[T client.Object](ctx context.Context, end context.CancelCauseFunc, from client.WithWatch, kind client.ObjectList, each func(T)) error {
	changes, err := from.Watch(ctx, kind)
	if err != nil {
		return err
	}
	present := kind.DeepCopyObject().(client.ObjectList)
	if err := from.List(ctx, present); err != nil {
		changes.Stop()
		return err
	}
	take := func(object runtime.Object) {
		if typed, is := object.(T); is {
			each(typed)
		}
	}
	items, err := meta.ExtractList(present)
	for _, item := range items {
		take(item)
	}
	go func() {
		// The API server ends a watch after some time, and a new one starts with every object again.
		for ctx.Err() == nil {
			for change := range changes.ResultChan() {
				if change.Type != watch.Error {
					take(change.Object)
				}
			}
			err := wait.For(ctx, wait.BusyAPIServer, func(context.Context) (err error) {
				changes, err = from.Watch(ctx, kind)
				return err
			})
			if err != nil {
				end(err)
			}
		}
	}()
	return err
}

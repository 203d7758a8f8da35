package kube

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wireproof/wireproof/framework/internal/kube/vacate"
)

// Expiry names the pod that removes what a run made at its deadline, and its ServiceAccount.
const Expiry = "expiry"

// Make creates an object for wireproof's own use. One of the subject's that is being put back must not come through here:
// it would go with the run.
func (c *Cluster) Make(ctx context.Context, object client.Object) error {
	for _, one := range c.Run.WithExpiryRights(object) {
		c.Run.Mark(one)
		if err := c.Create(ctx, one); err != nil {
			return err
		}
	}
	return nil
}

// WithExpiryRights returns an object and, for a namespace, what lets the run's expiry look into that one and delete it.
func (r *Run) WithExpiryRights(object client.Object) []client.Object {
	if r == nil || !isNamespace(object) {
		return []client.Object{object}
	}
	meta := metav1.ObjectMeta{Namespace: object.GetName(), Name: r.Name(Expiry)}
	role := &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"patch", "delete"}},
	}}
	binding := &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: role.Name}, Subjects: r.ExpiryAccount()}
	return []client.Object{object, role, binding}
}

// ExpiryAccount is the subject of the expiry's bindings.
func (r *Run) ExpiryAccount() []rbacv1.Subject {
	return []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: r.Anchor(), Name: Expiry}}
}

// Delete is the client's, with two guards for what a run made. It leaves an object that has since taken the name,
// and refuses, with a *vacate.NotOursError, a namespace that holds anything of anyone else's.
func (c *Cluster) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	if c.Run == nil {
		return c.WithWatch.Delete(ctx, object, options...)
	}
	if isNamespace(object) {
		if err := c.mayDeleteNamespace(ctx, object.GetName()); err != nil {
			return err
		}
	}
	if !c.Run.Made(object) || object.GetUID() == "" {
		return c.WithWatch.Delete(ctx, object, options...)
	}
	err := c.WithWatch.Delete(ctx, object, append(options, client.Preconditions{UID: new(object.GetUID())})...)
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (c *Cluster) mayDeleteNamespace(ctx context.Context, name string) error {
	var namespace corev1.Namespace
	if err := c.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil || !c.Run.Made(&namespace) {
		return err
	}
	api, err := c.Vacating()
	if err != nil {
		return err
	}
	if reason := api.Check(ctx, name)[0]; reason != nil {
		return reason
	}
	return nil
}

// Vacating returns the way to the namespaces that runs made.
func (c *Cluster) Vacating() (vacate.API, error) {
	authenticated, err := rest.HTTPClientFor(c.Config)
	server, _, serverErr := rest.DefaultServerUrlFor(c.Config)
	if err := errors.Join(err, serverErr); err != nil {
		return vacate.API{}, err
	}
	return vacate.API{Client: authenticated, Server: server.String()}, nil
}

func isNamespace(object metav1.Object) bool {
	if untyped, is := object.(*unstructured.Unstructured); is {
		return untyped.GetAPIVersion() == "v1" && untyped.GetKind() == "Namespace"
	}
	_, is := object.(*corev1.Namespace)
	return is
}

// ListLabelled returns the objects of a kind that have a label, in all that the run may reach.
func (c *Cluster) ListLabelled(ctx context.Context, label, apiVersion, kind string) (found Objects, err error) {
	for _, namespace := range c.Run.InReach(metav1.NamespaceAll) {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind+"List"))
		if err := c.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{label}); err != nil {
			return nil, err
		}
		for _, object := range list.Items {
			found = append(found, &object)
		}
	}
	return found, nil
}

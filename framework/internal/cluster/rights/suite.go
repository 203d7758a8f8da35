package rights

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/kube"
	"github.com/wireproof/wireproof/framework/internal/prove/apicall"
	"github.com/wireproof/wireproof/framework/internal/prove/footprint"
	"github.com/wireproof/wireproof/framework/internal/workload"
	"github.com/wireproof/wireproof/framework/internal/workload/apihook"
	"github.com/wireproof/wireproof/manifests"
)

// Demands are what a suite's specs ask of an existing cluster, beyond what any run does.
type Demands struct {
	Rights []Right
	// Makes describes what they create and remove again.
	Makes []string
}

// BuiltIn is the existing.yaml of a suite that comes with wireproof.
type BuiltIn struct {
	Rights Rules `json:"rights"`
	// Disruptive is what --disruptive adds.
	Disruptive Rules    `json:"disruptive"`
	Makes      []string `json:"makes"`
}

// ReadBuiltIn returns nothing for a suite that has no such file.
func ReadBuiltIn(suite string) (demands BuiltIn, err error) {
	content, err := manifests.Files.ReadFile(path.Join(suite, "existing.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return demands, nil
	}
	err = errors.Join(err, yaml.UnmarshalStrict(content, &demands))
	return demands, err
}

// Of returns a suite's demands. Those that rest on the subject's webhooks are left out, with an error, if these cannot be read.
func Of(ctx context.Context, cluster *kube.Cluster, suite *subject.Suite, disruptive bool) (Demands, error) {
	if suite.File == "" {
		return ofBuiltIn(cluster.Run, suite, disruptive)
	}
	demands := Demands{Rights: ofContract(cluster, suite.Contract)}
	if disruptive {
		demands.Rights = append(demands.Rights, ofLifecycle(ctx, cluster, suite.Contract)...)
	}
	if cluster.Run.Confined() {
		return demands, nil
	}
	found, err := footprint.Find(ctx, cluster, suite.Contract, nil)
	if err != nil {
		return demands, err
	}
	hooks, err := found.Hooks(ctx, cluster, apihook.All)
	if err != nil {
		return demands, err
	}
	caller := apicall.NewCaller(cluster, suite.Contract)
	// A webhook that is called by URL is not tried.
	calls, err := caller.Plan(slices.DeleteFunc(hooks, func(hook apihook.Hook) bool { return hook.Service.Name == "" }))
	for _, call := range calls {
		demands.Rights = append(demands.Rights, In("", Webhooks())...)
		if resource, namespace, needed := call.DryRun(); needed {
			demands.Rights = append(demands.Rights, Right{Namespace: namespace, Group: resource.Group, Resource: resource.Resource, Verb: "create"})
			demands.Makes = []string{"a MutatingWebhookConfiguration with copies of the subject's webhooks, which match only the run's own dry runs"}
		}
	}
	return demands, err
}

// ofBuiltIn asks a confined run only to read: each spec that writes needs something cluster-scoped first, and so is skipped.
func ofBuiltIn(run *kube.Run, suite *subject.Suite, disruptive bool) (demands Demands, err error) {
	stated, err := ReadBuiltIn(suite.Name())
	if !run.Confined() {
		demands = (Demands{In("", stated.Rights), stated.Makes})
		if disruptive {
			demands.Rights = append(demands.Rights, In("", stated.Disruptive)...)
		}
		return demands, err
	}
	for _, namespace := range subject.Namespaces(suite.Contract) {
		demands.Rights = append(demands.Rights, slices.DeleteFunc(In(namespace, stated.Rights), func(right Right) bool { return right.Verb != "get" })...)
	}
	return demands, err
}

// on returns the rights to one object, if it has a name.
func on(name contract.Name, group, resource, verbs string) []Right {
	if key := name.Key(); key.Name != "" {
		return In(key.Namespace, Rules{rule(group, resource, verbs, key.Name)})
	}
	return nil
}

// ofContract returns the rights to the objects that a contract names.
func ofContract(cluster *kube.Cluster, of *contract.Contract) (needed []Right) {
	for _, certificate := range of.Certificates {
		needed = append(needed, on(certificate.Secret, "", "secrets", "get")...)
	}
	for _, condition := range slices.Concat(of.Install.Ready, of.Conditions) {
		// A kind that is not served is for the specs to report.
		if mapping, err := cluster.RESTMapper().RESTMapping(schema.FromAPIVersionAndKind(condition.APIVersion, condition.Kind).GroupKind()); err == nil {
			needed = append(needed, on(condition.Name, mapping.Resource.Group, mapping.Resource.Resource, "get")...)
		}
	}
	if of.TLS != nil && of.TLS.Any(contract.TLSSettings.FollowCluster) && !cluster.Run.Confined() {
		needed = append(needed, on("cluster", "config.openshift.io", "apiservers", "get")...)
	}
	for _, allowed := range of.Allow {
		if answer := allowed.Answer; answer != nil {
			needed = append(needed, on(answer.ServiceAccount, "", "serviceaccounts/token", "create")...)
			if answer.Verify != nil {
				needed = append(needed, on(answer.Verify.Secret, "", "secrets", "get")...)
			}
		}
	}
	return needed
}

// ofLifecycle returns the rights to disrupt a subject as its contract asks, and to put things back.
func ofLifecycle(ctx context.Context, cluster *kube.Cluster, of *contract.Contract) (needed []Right) {
	for name, trigger := range of.Lifecycle.Renew {
		secret := of.Certificates[name].Secret
		rules := Undo()
		switch trigger {
		case contract.AskCertManager:
			rules = Rules{rule("cert-manager.io", "certificates", "list"), rule("cert-manager.io", "certificates/status", "patch")}
		case contract.DeleteSecret:
			needed = append(needed, on(secret, "", "secrets", "patch delete")...)
		case contract.EmptySecret:
			needed = append(needed, on(secret, "", "secrets", "patch")...)
		}
		needed = append(needed, In(secret.Key().Namespace, rules)...)
	}
	for _, policy := range of.Lifecycle.Restore {
		needed = append(needed, In(policy.Key().Namespace, Undo(), Rules{rule("networking.k8s.io", "networkpolicies", "create patch delete")})...)
	}
	for _, party := range of.Lifecycle.Restart {
		// A workload that cannot be read is for the specs to report.
		ref := workload.Of(of.Parties[party])
		if template, _ := ref.Template(ctx, cluster); template.Rollout.Recreates {
			needed = append(needed, In(ref.Key.Namespace, Rules{rule("apps", "replicasets", "delete")})...)
		}
	}
	return needed
}

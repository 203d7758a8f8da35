package maas

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/wireproof/wireproof/framework/checks"
	"github.com/wireproof/wireproof/framework/contract"
	"github.com/wireproof/wireproof/framework/suite"
)

// named returns an entry of the contract's names.
func named(entry string) string {
	value := suite.Contract().Names[entry]
	if value == "" {
		suite.Must(fmt.Errorf("the contract has no names.%s", entry))
	}
	return value
}

// ref names one object.
type ref struct {
	apiVersion, kind string
	name             contract.Name
}

var config = ref{"maas.opendatahub.io/v1alpha1", "Config", "default"}

func egressPolicy() ref   { return namedObject("egress-policy") }
func serviceMonitor() ref { return namedObject("service-monitor") }
func accessLogs() ref     { return namedObject("access-logs") }
func dashboard() ref      { return namedObject("dashboard") }
func clusterOperand() ref { return namedObject("cluster-operand") }
func defaultTenant() ref  { return namedObject("tenant") }
func tenantConfig() ref   { return namedObject("tenant-config") }
func initialization() ref { return namedObject("initialization") }

func namedObject(entry string) ref {
	words := strings.Fields(named(entry))
	if len(words) != 3 {
		suite.Must(fmt.Errorf("names.%s: %q is not APIVERSION KIND [NAMESPACE/]NAME", entry, named(entry)))
	}
	return ref{words[0], words[1], contract.Name(words[2])}
}

func (r ref) String() string { return r.kind + " " + string(r.name) }

func (r ref) object() *unstructured.Unstructured { return suite.Object(r.apiVersion, r.kind, r.name) }

func (r ref) read(ctx context.Context) (*unstructured.Unstructured, error) {
	object := r.object()
	return object, suite.Objects().Get(ctx, r.name.Key(), object)
}

// mustRead is for an object without which a spec cannot judge.
func (r ref) mustRead(ctx context.Context) *unstructured.Unstructured {
	object, err := r.read(ctx)
	suite.Must(err)
	return object
}

// meets passes when the object exists and a pure check finds nothing wrong with it.
func (r ref) meets(check func(*unstructured.Unstructured) error) suite.Check {
	return suite.Meets(r.name, r.object(), func(object *unstructured.Unstructured) error { return r.blame(check(object)) })
}

// blame puts the object's name before a pure check's error, which reads on from it.
func (r ref) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", r, err)
}

func (r ref) exists(ctx context.Context) error {
	_, err := r.read(ctx)
	return err
}

func (r ref) isGone(ctx context.Context) error { return checks.Gone(r.object())(ctx) }

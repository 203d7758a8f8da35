package run

import (
	"context"
	"slices"

	"github.com/wireproof/wireproof/framework/internal/cluster/subject"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// leaveOut narrows the selection to what can run on this cluster, and returns a result for each of the other specs.
func (r Run) leaveOut(ctx context.Context) (leftOut []result.Spec, err error) {
	selection, known := r.Selection, r.Cluster.Known()
	lacking := map[string]string{}
	for _, suite := range selection.Subjects() {
		if lacking[suite.Name()], err = r.Cluster.Lacks(ctx, suite); err != nil {
			return nil, err
		} else if lacking[suite.Name()] != "" {
			known.Log.Sayf("leaving out the %s suite: the cluster has no %s", suite.Name(), lacking[suite.Name()])
		}
	}
	// The environment suite needs a namespace of its own.
	outOfReach := func(suite string) bool { return suite == result.EnvironmentSuite && known.Access.Run.Confined() }
	selection.Suites = slices.DeleteFunc(selection.Suites, func(suite *subject.Suite) bool { return lacking[suite.Name()] != "" || outOfReach(suite.Name()) })
	selection.Specs = slices.DeleteFunc(selection.Specs, func(spec result.Spec) bool {
		switch {
		case outOfReach(spec.Suite):
			leftOut = append(leftOut, spec.NotRun("it needs a namespace of its own", result.OutOfReach))
		case lacking[spec.Suite] != "" && choosesSpecs(selection.Request):
			leftOut = append(leftOut, spec.NotRun("it was asked for, and the cluster has no "+lacking[spec.Suite], ""))
		case lacking[spec.Suite] != "":
			leftOut = append(leftOut, spec.NotRun("the cluster has no "+lacking[spec.Suite], result.NotInstalled))
		case spec.ChangesSubject() && known.Access.Run != nil && !r.Disruptive:
			leftOut = append(leftOut, spec.NotRun("on an existing cluster, a "+ginkgorun.Disruptive+" spec needs --disruptive", result.NeedsConsent))
		default:
			return false
		}
		return true
	})
	return leftOut, nil
}

// choosesSpecs reports whether the selected specs were asked for, and are not just all that there are.
func choosesSpecs(r judge.Request) bool {
	return r.Suite != "" || r.Filter.Labels != "" || len(r.Filter.Focus) > 0
}

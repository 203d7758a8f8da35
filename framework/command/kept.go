package command

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wireproof/wireproof/framework/internal/cluster"
	"github.com/wireproof/wireproof/framework/internal/judge"
	"github.com/wireproof/wireproof/framework/internal/judge/ginkgorun"
	"github.com/wireproof/wireproof/framework/internal/result"
)

// DeclareKept declares a suite for ginkgo.RunSpecs, against the kept cluster that $WIREPROOF_CLUSTER names, or the default one.
// It skips the test unless asked: by that variable, or by a Ginkgo flag, which the ginkgo command and IDEs pass.
// The caller runs the specs, since that command passes no flag to a package whose tests do not import Ginkgo.
func DeclareKept(t *testing.T, suite Suite) {
	t.Helper()
	name := os.Getenv("WIREPROOF_CLUSTER")
	if name == "" && !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "ginkgo.") }) {
		t.Skip("these specs need the kept cluster: run them with ginkgo, or set WIREPROOF_CLUSTER")
	}
	job, err := keptJob(cmp.Or(name, cluster.DefaultName), suite)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(job.Close)
	ginkgorun.Declare([]*ginkgorun.Job{job}, func(result.Spec) {})
}

func keptJob(name string, suite Suite) (*ginkgorun.Job, error) {
	kept, err := cluster.Kept(name)
	if err != nil {
		return nil, err
	}
	builtIn, err := judge.Entry(suite).Load()
	if err != nil {
		return nil, err
	}
	installed, err := cluster.InstalledIn(kept, suite.Name)
	if err != nil {
		return nil, err
	}
	builtIn.Choice = installed.Choice
	job := &ginkgorun.Job{Contract: builtIn.Contract, Specs: suite.Specs}
	return job, kept.Recall("access", &job.Access)
}

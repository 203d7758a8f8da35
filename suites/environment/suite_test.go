package environment_test

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/environment"
)

func TestOnKeptCluster(t *testing.T) {
	command.DeclareKept(t, command.Suite{Name: "environment", Specs: environment.Specs})
	ginkgo.RunSpecs(t, "environment")
}

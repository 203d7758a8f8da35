package environment_test

import (
	"testing"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/environment"
)

func TestOnKeptCluster(t *testing.T) {
	command.TestKept(t, command.Suite{Name: "environment", Specs: environment.Specs})
}

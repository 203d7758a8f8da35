package maas_test

import (
	"testing"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/maas"
)

func TestOnKeptCluster(t *testing.T) {
	command.TestKept(t, command.Suite{Name: "maas", Specs: maas.Specs})
}

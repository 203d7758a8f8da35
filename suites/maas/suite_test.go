package maas_test

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/maas"
)

func TestOnKeptCluster(t *testing.T) {
	command.DeclareKept(t, command.Suite{Name: "maas", Specs: maas.Specs})
	ginkgo.RunSpecs(t, "maas")
}

package kueue_test

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/kueue"
)

func TestOnKeptCluster(t *testing.T) {
	command.DeclareKept(t, command.Suite{Name: "kueue", Specs: kueue.Specs})
	ginkgo.RunSpecs(t, "kueue")
}

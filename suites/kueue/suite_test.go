package kueue_test

import (
	"testing"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/suites/kueue"
)

func TestOnKeptCluster(t *testing.T) {
	command.TestKept(t, command.Suite{Name: "kueue", Specs: kueue.Specs})
}

// Command wireproof is an end-to-end conformance suite for Kubernetes operators.
package main

import (
	"os"

	"github.com/wireproof/wireproof/framework/command"
	"github.com/wireproof/wireproof/framework/conformance"
)

func main() {
	os.Exit(command.Main(os.Args[1:], conformance.Suites()))
}

// Command agent is the small static program that wireproof runs in pods, on nodes and on the outside host.
package main

import (
	"log"
	"os"

	"github.com/wireproof/wireproof/framework/agent"
)

func main() {
	if err := agent.Main(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

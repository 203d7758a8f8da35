package agent_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/wireproof/wireproof/framework/agent"
)

// This is all that an agent's main function does.
func ExampleMain() {
	if err := agent.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An agent serves for as long as wireproof keeps its stream open. Only wireproof knows the requests.
func ExampleServe() {
	fmt.Println("at the end of the stream:", agent.Serve(strings.NewReader(""), os.Stdout))
	fmt.Println("refuses other text:", agent.Serve(strings.NewReader("hello"), os.Stdout) != nil)
	// Output:
	// at the end of the stream: <nil>
	// refuses other text: true
}

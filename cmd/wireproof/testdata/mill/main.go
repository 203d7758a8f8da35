// The mill answers on one port. As a Job, it ends at once.
package main

import (
	"log"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) == 1 {
		log.Fatal(http.ListenAndServe(":7070", http.NotFoundHandler()))
	}
}

// Command greeter stands for your operator. It has a port for its clients, and one that no other pod may reach.
package main

import (
	"io"
	"log"
	"net/http"
)

func main() {
	go serve(":9090", "for the administrator only\n")
	serve(":8080", "hello\n")
}

func serve(address, answer string) {
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })))
}

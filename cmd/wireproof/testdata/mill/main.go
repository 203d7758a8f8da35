// The mill answers on one port. As a Job, it ends at once. With $WHEEL, it also serves TLS and some pages.
package main

import (
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
)

func main() {
	if len(os.Args) > 1 {
		return
	}
	if wheel := os.Getenv("WHEEL"); wheel != "" {
		log.Print("ground for ", os.Getenv("CUSTOMER"))
		turn(wheel == "worn")
	}
	log.Fatal(http.ListenAndServe(":7070", nil))
}

// A worn wheel accepts TLS 1.0, and shows its metrics to all.
func turn(worn bool) {
	var asked atomic.Int32
	http.HandleFunc("/flour", func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		log.Print("flour at last")
	})
	http.HandleFunc("/gossip", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Header.Get("Tally")+" "+r.URL.RawQuery, http.StatusTeapot)
	})
	listener, err := net.Listen("tcp", ":7443")
	if err != nil {
		log.Fatal(err)
	}
	secure := httptest.Server{Listener: listener, Config: &http.Server{}, TLS: &tls.Config{}}
	if worn {
		secure.TLS.MinVersion = tls.VersionTLS10
		http.HandleFunc("/metrics", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "mill_turns_total 7") })
	}
	secure.StartTLS()
}

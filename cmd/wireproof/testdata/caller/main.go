// Command caller keeps calling each NETWORK/HOST:PORT among its arguments, and looking up each other one.
package main

import (
	"net"
	"os"
	"strings"
	"time"
)

func main() {
	for ; ; time.Sleep(time.Second) {
		for _, target := range os.Args[1:] {
			if network, address, isCall := strings.Cut(target, "/"); !isCall {
				_, _ = net.LookupHost(target)
			} else if connection, err := net.DialTimeout(network, address, time.Second); err == nil {
				_, _ = connection.Write([]byte("hello"))
				_ = connection.Close()
			}
		}
	}
}

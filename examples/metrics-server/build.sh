#!/bin/sh
# Puts metrics-server's program, and a link to the module that has its chart, where the contract looks for them.
set -eu
cd "$(dirname "$0")"

CGO_ENABLED=0 GOOS=linux go build -trimpath -o ../../bin/metrics-server sigs.k8s.io/metrics-server/cmd/metrics-server
ln -sfn "$(go list -m -f '{{.Dir}}' sigs.k8s.io/metrics-server)" ../../bin/metrics-server-module

#!/bin/sh
# Puts LeaderWorkerSet's program, and a link to the module that has its chart, into bin/.
set -eu
cd "$(dirname "$0")"

CGO_ENABLED=0 GOOS=linux go build -trimpath -o ../../bin/lws sigs.k8s.io/lws/cmd
ln -sfn "$(go list -m -f '{{.Dir}}' sigs.k8s.io/lws)" ../../bin/lws-module

#!/bin/sh
# Puts JobSet's program, and a link to the module that has its chart, where the contract looks for them.
set -eu
cd "$(dirname "$0")"

CGO_ENABLED=0 GOOS=linux go build -trimpath -o ../../bin/jobset sigs.k8s.io/jobset
ln -sfn "$(go list -m -f '{{.Dir}}' sigs.k8s.io/jobset)" ../../bin/jobset-module

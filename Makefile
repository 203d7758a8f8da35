# IMAGES=build|pull chooses the source of images. ARGS passes flags to wireproof.
IMAGES ?=
ARGS ?=

# The same settings as for the programs that run in the cluster, so that all share compiled packages.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

MODULES := . reference scripts/modules/platform scripts/modules/kueue examples/library
WIREPROOF = exec bin/wireproof
IMAGES_FLAG = $(if $(IMAGES),--images $(IMAGES))

.PHONY: build e2e up down test test-live race lint apidiff tools bench faults dist

build:
	go build -o bin/wireproof ./cmd/wireproof

e2e: build
	$(WIREPROOF) run $(IMAGES_FLAG) $(ARGS)

up: build
	$(WIREPROOF) up $(IMAGES_FLAG) $(ARGS)

down: build
	$(WIREPROOF) down $(ARGS)

tools:
	go build -o bin/wireproof-dev ./framework/internal/tools

bench faults: tools
	exec bin/wireproof-dev $@ $(IMAGES_FLAG) $(ARGS)

dist: tools
	exec bin/wireproof-dev dist $(ARGS)

# The reference operator's tests read the manifests of the pinned Kueue.
test:
	go -C scripts/modules/kueue mod download sigs.k8s.io/kueue
	go test $(ARGS) ./...
	go -C reference test $(ARGS) ./...

# The tests that need clusters, which they start and remove. ARGS=-short runs the most valuable.
test-live:
	go test -tags live -count=1 -v -timeout 4h ./cmd/wireproof -run '^TestLive' $(ARGS)

# The packages that start goroutines. The race detector needs a C compiler.
CONCURRENT := agent internal/run internal/judge internal/progress internal/process internal/wait internal/prove/... internal/cluster/lease
race:
	CGO_ENABLED=1 go test -race $(ARGS) $(addprefix ./framework/,$(CONCURRENT))

# golangci-lint caches findings with their absolute paths, and loses their nolint comments when another checkout reads them.
lint: export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
lint:
	set -e; for module in $(MODULES); do \
		go -C $$module vet -tags live ./...; \
		(cd $$module && golangci-lint run --config $(CURDIR)/.golangci.yaml ./...); \
	done
	shellcheck --external-sources .ci/run scripts/images/*.sh manifests/faults/*.sh examples/*/*.sh
	actionlint .github/workflows/*.yaml examples/*/workflow.yaml

# What the last release showed its users still works. `make test` includes this.
apidiff:
	go test ./cmd/wireproof -run Released

# IMAGES=build|pull chooses the source of images. ARGS passes flags to wireproof.
IMAGES ?=
ARGS ?=

# The same settings as for the programs that run in the cluster, so that all share compiled packages.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath

MODULES := . reference scripts/modules/platform scripts/modules/kueue examples/library
WIREPROOF = exec bin/wireproof
IMAGES_FLAG = $(if $(IMAGES),--images $(IMAGES))

.PHONY: build e2e up down test lint apidiff bench faults dist

build:
	go build -o bin/wireproof ./cmd/wireproof

e2e: build
	$(WIREPROOF) run $(IMAGES_FLAG) $(ARGS)

up bench faults: build
	$(WIREPROOF) $@ $(IMAGES_FLAG) $(ARGS)

down dist: build
	$(WIREPROOF) $@ $(ARGS)

# The reference operator's tests read the manifests of the pinned Kueue.
test:
	go -C scripts/modules/kueue mod download sigs.k8s.io/kueue
	go test $(ARGS) ./...
	go -C reference test $(ARGS) ./...

# golangci-lint caches findings with their absolute paths, and loses their nolint comments when another checkout reads them.
lint: export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
lint:
	set -e; for module in $(MODULES); do \
		go -C $$module vet ./...; \
		(cd $$module && golangci-lint run --config $(CURDIR)/.golangci.yaml ./...); \
	done
	shellcheck --external-sources .ci/run scripts/*.sh scripts/images/*.sh manifests/faults/*.sh examples/*/*.sh
	actionlint

apidiff:
	scripts/apidiff.sh

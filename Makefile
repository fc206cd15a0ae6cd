SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

export STATEHOOK_CACHE ?= $(HOME)/.cache/statehook
export METACONTROLLER_HOME ?= $(STATEHOOK_CACHE)/metacontroller

# hack/install puts each tool into a folder of its own, and these are the folders of their programs.
TOOLS := $(STATEHOOK_CACHE)/tools
CONTROLLER_GEN_BIN := $(TOOLS)/controller-gen/bin
GOLANGCI_LINT_BIN := $(TOOLS)/golangci-lint/bin
HELM_BIN := $(TOOLS)/helm/bin
KUBERNETES_BIN := $(TOOLS)/kubernetes/bin
PROMTOOL_BIN := $(TOOLS)/promtool/bin

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Building

.PHONY: build dist demo generate

build: ## Build the binaries into bin/
	go build -o bin/ ./cmd/...

dist: ## Build the binaries, the image, the chart and their checksums into dist/
	@hack/install helm ca-certificates
	@PATH=$(HELM_BIN):$$PATH hack/dist dist

demo: build ## Call the hooks with curl, and create and drop a real database
	@hack/install postgres curl jq
	@hack/demo

generate: ## Write the DeepCopy methods, CRDs, chart data, plain manifests, field reference and example requests
	@hack/install controller-gen helm
	$(CONTROLLER_GEN_BIN)/controller-gen object paths=./api/...
	@# In one run, controller-gen would take the type ObjectStore of api/v1alpha1 for a second version of that kind.
	for paths in './api/v1alpha1;./api/cinder/...' ./api/objectstore/...; do \
	  $(CONTROLLER_GEN_BIN)/controller-gen crd "paths=$$paths" output:crd:dir=charts/statehook/generated/crds || exit; \
	done
	PATH=$(HELM_BIN):$$PATH go run ./hack/generate

# Checks of the source

.PHONY: lint check-generated check-compatible

lint: check-generated check-compatible ## Run the two checks below, go vet, golangci-lint and helm lint
	@hack/install golangci-lint helm
	go vet -tags e2e ./...
	$(GOLANGCI_LINT_BIN)/golangci-lint run
	$(HELM_BIN)/helm lint --strict charts/statehook

check-generated: ## Fail if `make generate` changes a file
	@hack/check-generated

# This compares the generated CRDs, so they must be current.
check-compatible: check-generated ## Fail on a change that is incompatible with a release in hack/releases
	go run ./hack/compat

# Tests that need no Kubernetes

.PHONY: test test-full cross-check simulate power-cuts fuzz

TEST_FLAGS ?= -skip '^TestFull'

test: ## Run the tests, with real PostgreSQL, MariaDB and MySQL
	@hack/install postgres barman pgbouncer pgbouncer-newer mariadb mariadb-plugins galera
	@hack/install curl jq controller-gen xfs slapd
	@if command -v micromamba >/dev/null; then \
	  hack/install postgres-13 postgres-18 mysql helm promtool; \
	else \
	  echo "WARNING: without micromamba, the tests of the chart, on MySQL and on PostgreSQL 13 and 18" \
	    "are SKIPPED." >&2; \
	fi
	@# The tests with real servers mostly wait, so two of them share a processor.
	PATH=$(HELM_BIN):$(PROMTOOL_BIN):$(CONTROLLER_GEN_BIN):$$PATH \
	  go test -timeout 1h -parallel $$((2 * $$(getconf _NPROCESSORS_ONLN))) $(TEST_FLAGS) ./...

test-full: ## Run the slow tests that need no Kubernetes, which `make test` leaves out
	@$(MAKE) --no-print-directory test TEST_FLAGS="-run '^TestFull' -p 1"

cross-check: ## Test the archiver on SeaweedFS, Azurite and fake-gcs-server, and against the newest barman-cloud
	@hack/install postgres barman barman-newest seaweedfs azurite fake-gcs-server
	STATEHOOK_CROSS_CHECK=yes go test -count=1 -p 1 -timeout 1h ./internal/archiver/...

simulate: ## Run 100,000 random histories of edits and faults; HISTORIES and SEED choose others
	@GOGC=400 go run ./hack/simulate -histories $(or $(HISTORIES),100000) -seed $(or $(SEED),0)

power-cuts: ## Cut the power at 20 more moments of each operation; POWER_CUTS and SEED choose others. Needs root
	@hack/install postgres postgres-13 postgres-18 xfs curl
	POWER_CUTS=$(or $(POWER_CUTS),20) SEED=$(or $(SEED),0) \
	  go test -count=1 -timeout 3h -v -run '^Test(Full)?PowerCuts' ./internal/manager/...

# `go test` fuzzes only one target at a time.
fuzz: ## Fuzz the readers and the writers, each for FUZZTIME
	@hack/install postgres mariadb
	@for file in $$(grep -rl --include '*_test.go' '^func Fuzz' .); do \
	  for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' $$file); do \
	    go test $$(dirname $$file) -run '^$$' -fuzz "^$$target$$" \
	      -fuzzminimizetime 1s -fuzztime $(or $(FUZZTIME),15s); \
	  done; \
	done

# End-to-end tests

.PHONY: e2e e2e-full e2e-machines e2e-prerequisites e2e-controlplane e2e-pods node-up node-down

# Slow tests, those on three machines and benchmarks run only when RUN names them.
SKIP ?= $(if $(RUN),,^Test(Full|Machines|Bench))

e2e: e2e-prerequisites ## Run all end-to-end tests under the real Metacontroller; needs root
	@e2e/run

e2e-full: e2e-prerequisites ## Run the slow end-to-end tests, which `make e2e` leaves out
	@hack/install prometheus kube-state-metrics
	@$(MAKE) --no-print-directory test-full cross-check
	@RUN=^TestFull IMAGES="official cloud cinder-forky postgres-13 postgres-17.10 postgres-18" RELEASES=yes e2e/run
	@$(MAKE) --no-print-directory e2e-machines

e2e-machines: e2e-prerequisites ## Run those of the slow tests that need three machines
	@RUN='^TestMachines|InAnyDomain' NODES=3 CLUSTER_DOMAIN=e2e.test e2e/run

e2e-prerequisites:
	@hack/require-metacontroller
	@if ((EUID != 0)); then \
	  echo "The test node makes namespaces, mounts and cgroups, so this needs root:" \
	    "try: sudo -E env \"PATH=\$$PATH\" make $(MAKECMDGOALS)" >&2; \
	  exit 1; \
	fi

e2e-controlplane: ## Run the end-to-end tests that need no Pods, and no root
	@hack/require-metacontroller
	@hack/install postgres mariadb kubernetes gateway-api prometheus-operator helm
	go build -o bin/ ./cmd/statehook
	PATH=$(HELM_BIN):$(KUBERNETES_BIN):$$PATH \
	  go test -tags e2e -count=1 -failfast -timeout 15m -v ./e2e/controlplane

# IMAGES names further images of e2e/images/load. With RELEASES set, the released images are loaded too.
node-up: e2e-prerequisites ## Start the test node, load the images, and install Metacontroller and the chart
	@hack/install node kubernetes helm mmdebstrap ca-certificates prometheus-operator
	e2e/node/node up
	e2e/images/load
	$(if $(IMAGES),e2e/images/load $(IMAGES))
	$(if $(RELEASES),e2e/images/load-releases)
	e2e/node/node run e2e/install

e2e-pods: ## Run the tests with real Pods on a node that is up; RUN=TestCluster selects some
	go test -tags e2e ./e2e/storage
	go test -tags e2e -count=1 -failfast -timeout 4h -v -exec "$(CURDIR)/e2e/node/node run" \
	  -run '$(RUN)' -skip '$(SKIP)' ./e2e/pods

node-down: ## Stop the test node
	e2e/node/node down

# Benchmarks

.PHONY: bench bench-hooks bench-scale bench-pods

bench: bench-hooks bench-scale bench-pods ## Measure all the figures of docs/performance.md

bench-hooks: ## Measure those that need no Kubernetes
	@hack/install postgres
	go test -run '^$$' -bench . -benchtime 300ms ./hooks
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./e2e/databases

# FLEET has the flags of BenchmarkFleet, which measures one fleet without the targets.
bench-scale: ## Measure 1,000 parents under the real Metacontroller; FLEET='-parents 5000' measures another fleet
	@hack/require-metacontroller
	@hack/install postgres mariadb kubernetes gateway-api helm
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/ ./cmd/statehook
	PATH=$(KUBERNETES_BIN):$(HELM_BIN):$$PATH E2E_PATIENCE=$${E2E_PATIENCE:-30m} \
	  go test -tags e2e -run '^$$' -bench $(if $(FLEET),Fleet,Scale) -benchtime 1x -timeout 2h -v \
	  ./e2e/controlplane $(FLEET)

bench-pods: e2e-prerequisites ## Measure those that need the node
	@RUN=^TestBench SKIP=^TestBenchMachines IMAGES="postgres-17.10 postgres-18" e2e/run
	@RUN=^TestBenchMachines NODES=3 e2e/run

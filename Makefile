SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

export STATEHOOK_CACHE ?= $(HOME)/.cache/statehook
export METACONTROLLER_HOME ?= $(STATEHOOK_CACHE)/metacontroller
TOOLS := $(STATEHOOK_CACHE)/tools
GENERATED := charts/statehook/Chart.yaml charts/statehook/generated metacontroller/manifests examples/requests

.PHONY: help build demo test lint generate check-generated e2e

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the binaries into bin/
	go build -o bin/ ./cmd/...

demo: build ## Call the hooks with curl, and create and drop a real database
	@hack/install postgres curl jq
	@hack/demo

test: ## Run the tests, with real PostgreSQL and MariaDB
	@hack/install postgres mariadb
	go test ./...

lint: check-generated ## Run go vet, golangci-lint and helm lint, and check the generated files
	@hack/install golangci-lint helm
	go vet -tags e2e ./...
	$(TOOLS)/golangci-lint/bin/golangci-lint run
	$(TOOLS)/helm/bin/helm lint --strict charts/statehook

generate: ## Write the chart's CRDs, controllers and role, the plain manifests and the example requests
	@hack/install controller-gen helm
	$(TOOLS)/controller-gen/bin/controller-gen crd paths=./api/... output:crd:dir=charts/statehook/generated/crds
	PATH=$(TOOLS)/helm/bin:$$PATH go run ./hack/generate

check-generated: ## Fail if `make generate` changes a file
	@sums() { find $(GENERATED) -type f -exec cksum {} + | sort -k3; }; before=$$(sums); \
	$(MAKE) --no-print-directory generate; \
	diff <(echo "$$before") <(sums) || { echo "These generated files were out of date; commit them." >&2; exit 1; }

e2e: ## Run the end-to-end tests under the real Metacontroller
	@hack/require-metacontroller
	@hack/install postgres mariadb kubernetes
	$(MAKE) --no-print-directory build
	PATH=$(TOOLS)/kubernetes/bin:$$PATH go test -tags e2e -count=1 -failfast -timeout 10m -v ./e2e/controlplane

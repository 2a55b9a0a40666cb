# Only the export uses these packages. Without inlining in them, the tarball is 3% smaller.
EXPORT_PACKAGES := go.opentelemetry.io/... google.golang.org/... net/... crypto/...
GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' $(EXPORT_PACKAGES:%=-gcflags=%=-l)
GOLANGCI_VERSION := v2.16.0
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
NPM_BIN := $(CURDIR)/node_modules/.bin
NODE_MODULES := node_modules/.package-lock.json
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
PEER_PLATFORM = $(shell node -p "[process.platform, process.arch].join('-').replace(/^linux.*/, '\$$&-gnu')")
GO_BIN = $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)

.PHONY: help build demo test lint install dist fuzz bench test-page test-prometheus clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/pi-metrics; the checkout then loads with "pi -e ."
	$(GO_BUILD) -o bin/ ./cmd/pi-metrics

demo: build $(NODE_MODULES) ## Open the real Pi on a scripted model, in a scratch home
	@go run ./dev/demo

# The race detector needs a C compiler, which building does not. It is kept out of
# SQLite's own code, where it would double the time of the history's tests.
RACE := -race -gcflags='github.com/ncruces/go-sqlite3-wasm/...=-race=false'
test: build $(NODE_MODULES) ## Run every test
	go test $(if $(filter 1,$(shell go env CGO_ENABLED)),$(RACE)) ./cmd/... ./internal/...
	go test -count=1 -parallel=3 ./e2e

lint: $(GOLANGCI) $(NODE_MODULES) ## Run the linters and the type checker
	$(GOLANGCI) run
	GOOS=darwin go vet ./cmd/pi-metrics
	GOOS=windows go vet ./cmd/pi-metrics
	$(NPM_BIN)/biome ci --error-on-warnings
	$(NPM_BIN)/tsc --noEmit

install: build ## Install into your own Pi, and the command where "go install" would put it
	@command -v pi >/dev/null || $(MAKE) $(NODE_MODULES)
	@if command -v pi >/dev/null; then pi install "$(CURDIR)"; else \
		echo "There is no pi on your PATH. Adding pi-metrics to Pi's settings, for when you have installed it."; \
		"$(NPM_BIN)/pi" install "$(CURDIR)"; fi
	$(GO_BUILD) -o "$(GO_BIN)/" ./cmd/pi-metrics
	@case ":$$PATH:" in *":$(GO_BIN):"*) ;; *) \
		printf '\nTo use the pi-metrics command, add this line to your shell profile:\n  export PATH="$$PATH:%s"\n' "$(GO_BIN)";; esac

dist: ## Pack one npm tarball, for every platform, into dist/
	rm -rf "$(DIST)/package" "$(DIST)"/pi-metrics-go-*.tgz
	set -e; for platform in $(PLATFORMS); do \
		name=$$(echo $$platform | sed 's/windows/win32/; s/amd64/x64/; s,/,-,'); \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO_BUILD) -o "$(DIST)/package/bin/$$name/" ./cmd/pi-metrics; \
	done
	cp -R package.json extension docs README.md README.ja.md CHANGELOG.md LICENSE "$(DIST)/package"
	cd "$(DIST)/package" && npm pkg delete scripts devDependencies && npm pack --silent --pack-destination ..
	rm -rf "$(DIST)/package"

fuzz: ## Fuzz each parser for 30 seconds
	go test -run='^$$' -fuzz=. -fuzztime=30s ./internal/format
	go test -run='^$$' -fuzz=. -fuzztime=30s ./internal/bridge
	go test -run='^$$' -fuzz=. -fuzztime=30s ./internal/sessions

bench: build $(NODE_MODULES) ## Measure accuracy, Pi's overhead and reports; RECORDINGS="a.jsonl" adds streams, SESSIONS=dir sessions
	go run ./dev/accuracy $(RECORDINGS)
	go test -run='^$$' -bench=. ./internal/bridge ./internal/speed ./internal/sessions ./internal/history
	go run ./dev/overhead
	npm install --loglevel=error --no-save --prefix .tools/peers ccusage@20.0.24 @tokscale/cli-$(PEER_PLATFORM)@4.17.0
	go run ./dev/reports -sessions "$(SESSIONS)" .tools/peers

test-page: $(NODE_MODULES) ## Open the HTML page in the chromium on the PATH
	go test -count=1 ./e2e/browser

test-prometheus: build $(NODE_MODULES) .tools/prometheus ## Check the documented queries against a real Prometheus
	go test -count=1 -tags prometheus -run Prometheus -v ./e2e

clean: ## Remove what the other targets made
	rm -rf bin dist .tools node_modules

$(NODE_MODULES): package.json package-lock.json
	npm ci --ignore-scripts --loglevel=error
	touch $@

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

# Prometheus cannot be had with "go install", so it is built in a module of its own.
.tools/prometheus:
	rm -rf $@-module && mkdir -p $@-module
	cd $@-module && go mod init tools && go get -tool github.com/prometheus/prometheus/cmd/prometheus@v0.316.0 && \
		go build -tags remove_all_sd -o ../prometheus github.com/prometheus/prometheus/cmd/prometheus

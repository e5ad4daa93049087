.PHONY: edge edge-test install dist demo-gif bench build test race fuzz soak lint api helper helper-test train-test

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
STAMP = -X github.com/tapir/tapir/internal/cli.release=$(VERSION)
PREFIX ?= $(HOME)/.local

build:
	go build -tags '$(TAGS)' -ldflags '-s -w $(STAMP)' -o bin/tapir ./cmd/tapir

# Builds for the phone itself, with no NDK. See docs/edge.md.
edge:
	CGO_ENABLED=0 GOOS=android GOARCH=arm64 go build -trimpath -ldflags '-s -w $(STAMP)' -o bin/android-arm64/tapir ./cmd/tapir

# Runs that binary under qemu-user, against the virtual phone.
edge-test: edge
	go test -count=1 -tags edge -run UnderQemu ./internal/phone/handset

# Installs the binary and its shell completions. See docs/guide/install.md.
install: build
	packaging/install.sh bin/tapir '$(DESTDIR)$(PREFIX)'

# Makes an archive in dist/ for each of PLATFORMS, by default this machine's.
dist:
	VERSION='$(VERSION)' STAMP='$(STAMP)' packaging/dist.sh $(PLATFORMS)

# Remakes the README's picture. Everyone on the demo phone is made up.
demo-gif: build
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && export TAPIR_HOME="$$home" && \
	bin/tapir run -d demo -m builtin --screenshots "turn on dark theme" && \
	bin/tapir runs report --unredacted -o docs/demo.gif

test:
	go test ./...

# Runs the tests of PACKAGES under the race detector.
PACKAGES ?= ./...
race:
	go test -race -timeout 40m $(PACKAGES)

# Runs each fuzzer whose folder or name matches FUZZ for FUZZTIME.
FUZZ ?= .
FUZZTIME ?= 10s
fuzz:
	@git grep --untracked -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | grep -e '$(FUZZ)' | { \
		failed=; \
		while read -r dir name; do \
			echo "$$dir $$name"; \
			go test "./$$dir" -run '^$$' -fuzz "^$$name\$$" -fuzztime '$(FUZZTIME)' -fuzzminimizetime 2s $(FUZZFLAGS) </dev/null || failed="$$failed $$dir:$$name"; \
		done; \
		[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }; }

# Trains and exports tiny models. It needs `pip install './train[test]'`, and Ollama for the exports.
TRAIN_PYTHON ?= python3
train-test: build
	cd train && TAPIR_TEST_BINARY='$(CURDIR)/bin/tapir' '$(TRAIN_PYTHON)' -m pytest -q

# Makes 10,000 runs with faults at random points, and kills 200 processes. See docs/evaluation.md.
SEEDS ?= 1 2 3 4
soak:
	for seed in $(SEEDS); do go test ./internal/test/soak -v -timeout 1h -run Faults -runs 2500 -seed $$seed || exit; done
	go test ./internal/test/soak -v -timeout 1h -run Processes -kills 200 -seed $(firstword $(SEEDS))

lint:
	golangci-lint run
	ruff check --no-cache .
	mypy --cache-dir /dev/null --ignore-missing-imports --disallow-untyped-defs $$(git ls-files '*.py' ':!*/testdata/*')

# Rewrites the list of exported names, which a test compares with the code.
api:
	go test ./internal/test/exports -update

# The helper's dex is committed, so only those who change its Java need these.
helper:
	helper/build.sh dex

helper-test:
	helper/build.sh test

# Races Tapir against two other agents, in about 13 minutes. See docs/evaluation.md.
bench: build
	go run ./internal/test/race

.PHONY: bench build test lint api helper helper-test

build:
	go build -o bin/tapir ./cmd/tapir

test:
	go test ./...

lint:
	golangci-lint run

# Rewrites the list of exported names, which a test compares with the code.
api:
	go test ./internal/exports -update

# The helper's dex is committed, so only those who change its Java need these.
helper:
	helper/build.sh dex

helper-test:
	helper/build.sh test

# Races Tapir against two other agents, in about 7 minutes. See docs/performance.md.
bench: build
	go run ./internal/race

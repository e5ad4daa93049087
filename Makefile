.PHONY: build test lint api

build:
	go build -o bin/tapir ./cmd/tapir

test:
	go test ./...

lint:
	golangci-lint run

# Rewrites the list of exported names, which a test compares with the code.
api:
	go test ./internal/exports -update

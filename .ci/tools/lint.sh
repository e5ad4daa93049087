# golangci-lint, built with the Go that it will check.
lint_version=2.15.0
if ! golangci-lint version 2>/dev/null | grep -q "version $lint_version "; then
	GOBIN=$TOOLS/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
fi

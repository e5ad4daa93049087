# golangci-lint, built with the Go that it will check.
lint_version=2.15.0
if ! golangci-lint version 2>/dev/null | grep -q "version $lint_version "; then
	GOBIN=$TOOLS/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
fi

# ruff and mypy, for the few Python scripts.
if [ ! -x "$TOOLS/bin/mypy" ]; then
	python3 -m venv "$TOOLS/pylint"
	"$TOOLS/pylint/bin/pip" install --quiet mypy==2.5.0 ruff==0.17.8
	ln -sf "$TOOLS/pylint/bin/ruff" "$TOOLS/pylint/bin/mypy" "$TOOLS/bin/"
fi

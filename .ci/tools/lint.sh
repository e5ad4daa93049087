# It must have been built with a Go no older than the one in go.mod.
conda_install golangci golangci-lint=2.12.2
ln -sf "$TOOLS/golangci/bin/golangci-lint" "$TOOLS/bin/"

# ruff and mypy, for the few Python scripts.
if [ ! -x "$TOOLS/bin/mypy" ]; then
	python3 -m venv "$TOOLS/pylint"
	"$TOOLS/pylint/bin/pip" install --quiet mypy==2.5.0 ruff==0.17.8
	ln -sf "$TOOLS/pylint/bin/ruff" "$TOOLS/pylint/bin/mypy" "$TOOLS/bin/"
fi

# What train/ depends on.
export TRAIN_PYTHON=$TOOLS/train/bin/python
if [ ! -x "$TOOLS/train/bin/pytest" ]; then
	python3 -m venv "$TOOLS/train"
	"$TRAIN_PYTHON" -m pip install --quiet './train[test]'
fi

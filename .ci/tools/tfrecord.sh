# shellcheck shell=bash
# Another writer of TFRecords than ours, to test the reader against. It needs no TensorFlow.
if ! "$TOOLS/tfrecord/bin/python" -c 'import tfrecord' 2>/dev/null; then
	python3 -m venv "$TOOLS/tfrecord"
	"$TOOLS/tfrecord/bin/pip" install --quiet tfrecord==1.14.6
fi
export TAPIR_TEST_TFRECORD="$TOOLS/tfrecord/bin/python"

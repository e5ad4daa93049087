# A real Ollama, and two small real models for the tests to import into servers of their own.
conda_install ollama 'ollama=0.24.0=cpu*'

export TAPIR_TEST_MODELS="$TOOLS/gguf"
for pair in smollm2=HuggingFaceTB/SmolLM2-135M-Instruct smolvlm=HuggingFaceTB/SmolVLM-256M-Instruct; do
	if [ ! -f "$TAPIR_TEST_MODELS/${pair%%=*}/Modelfile" ]; then
		[ -n "${TRAIN_PYTHON:-}" ] || . .ci/tools/train.sh
		# Threads spin while they wait for each other, which on a busy machine is far slower than one.
		tapir-train export --model "${pair#*=}" --out "$TAPIR_TEST_MODELS/${pair%%=*}" --one-tile --parameter num_thread=1
	fi
done

# A real Ollama, and two small real models for the tests to import into servers of their own.
conda_install ollama 'ollama=0.24.0=cpu*'

export TAPIR_TEST_MODELS="$TOOLS/gguf"
for pair in smollm2=HuggingFaceTB/SmolLM2-135M-Instruct smolvlm=HuggingFaceTB/SmolVLM-256M-Instruct; do
	if [ ! -f "$TAPIR_TEST_MODELS/${pair%%=*}/Modelfile" ]; then
		python3 -m venv "$TOOLS/hf"
		"$TOOLS/hf/bin/pip" install --quiet gguf huggingface_hub numpy
		HF_HUB_DISABLE_TELEMETRY=1 "$TOOLS/hf/bin/python" .ci/tools/gguf_convert.py "${pair#*=}" "$TAPIR_TEST_MODELS/${pair%%=*}"
	fi
done

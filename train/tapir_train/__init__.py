"""Fine-tunes Tapir's planner and actor, and exports them to Ollama."""

import os

# The Hugging Face libraries read this as they are imported, so it is set before any of them.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

"""Loads models and LoRAs, from the hub or from folders."""

from pathlib import Path
from typing import Any

import peft
import tokenizers
import torch
import transformers
from safetensors import SafetensorError

from .problem import Problem, gist
from .settings import MODEL, OneLevel

UNREADABLE = (OSError, ValueError, TypeError, RuntimeError, SafetensorError)

transformers.utils.logging.disable_progress_bar()


def is_adapter(name: str) -> bool:
    return (Path(name) / "adapter_config.json").is_file()


def base_of(name: str) -> str:
    """The whole model beneath name. A folder's path is absolute, since a LoRA records it."""
    if is_adapter(name):
        try:
            name = str(peft.PeftConfig.from_pretrained(name).base_model_name_or_path)
        except UNREADABLE as error:
            raise Problem(f"can't read the LoRA in {name}: {gist(error)}", "Train it again.") from error
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def sees(config: Any) -> bool:
    return hasattr(config, "vision_config")


def load(name: str, dtype: torch.dtype | str = torch.float32) -> tuple[Any, Any]:
    """The model, with its LoRA if name is one, and its tokenizer or, if it sees, its processor."""
    base = base_of(name)
    what = f"{base}, the base of {name}" if is_adapter(name) else name
    if not Path(base).is_dir() and (Path(base).is_absolute() or base.startswith(".")):
        raise Problem(f"there is no folder {what}", f"A model is {MODEL}.")
    try:
        model: Any
        if sees(transformers.AutoConfig.from_pretrained(base)):
            model = transformers.AutoModelForImageTextToText.from_pretrained(base, dtype=dtype)
            processor = transformers.AutoProcessor.from_pretrained(base)
        else:
            model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
            processor = transformers.AutoTokenizer.from_pretrained(base)
        restore_splitting(getattr(processor, "tokenizer", processor), base)
        if is_adapter(name):
            model = peft.PeftModel.from_pretrained(model, name, is_trainable=True)
    except UNREADABLE as error:
        raise Problem(f"can't load {name}: {gist(error)}", f"A model is {MODEL}.") from error
    if not processor.chat_template:
        raise Problem(f"{base} has no chat template", "Use the model's instruction-tuned variant.")
    return model, processor


def restore_splitting(tokenizer: Any, name: str) -> None:
    """Transformers 5 gives every GPT2Tokenizer GPT-2's way of splitting text, whatever its file says.

    SmolLM splits digits off first, and so does llama.cpp: the model would be served other tokens than it trained on.
    """
    if isinstance(tokenizer, transformers.GPT2Tokenizer):
        path = transformers.utils.cached_file(name, "tokenizer.json", _raise_exceptions_for_missing_entries=False)
        if path:
            tokenizer.backend_tokenizer.pre_tokenizer = tokenizers.Tokenizer.from_file(path).pre_tokenizer


def merged(model: Any) -> Any:
    return model.merge_and_unload() if isinstance(model, peft.PeftModel) else model


def trainable(settings: OneLevel, dtype: torch.dtype) -> tuple[Any, Any]:
    """Like load, with gradients on for what the settings say to train."""
    if (settings.rank or settings.alpha or settings.layers) and (settings.full or is_adapter(settings.model)):
        reason = "--full trains none" if settings.full else f"{settings.model} is one already"
        raise Problem(f"--rank, --alpha and --layers shape a new LoRA, and {reason}", "Leave them out.")
    model, processor = load(settings.model, dtype)
    if settings.full:
        return merged(model).requires_grad_(True), processor
    if not is_adapter(settings.model):
        rank = settings.rank or 16
        targets = language_layers(model, settings.layers)
        config = peft.LoraConfig(
            task_type="CAUSAL_LM", r=rank, lora_alpha=settings.alpha or 2 * rank, target_modules=targets
        )
        model = peft.get_peft_model(model, config)
    return model, processor


def language_layers(model: Any, last: int | None) -> list[str]:
    """The linear layers of the language model, or of its last blocks. All before them is spared its backward pass."""
    decoder = model.get_decoder()
    inside = set((decoder.layers[-last:] if last else decoder).modules()) - {model.get_output_embeddings()}
    return [name for name, layer in model.named_modules() if layer in inside and isinstance(layer, torch.nn.Linear)]

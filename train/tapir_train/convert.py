"""Writes SmolLM2 and SmolVLM, and models of their shape, as GGUF. Ollama no longer converts weights itself."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

TEXT, VISION = "text.gguf", "vision.gguf"
Q8_BLOCK = 32
# How SmolLM splits text before merging. A GGUF file can only name such a rule, so another can't be written.
SPLITTING = [
    {"type": "Digits", "individual_digits": True},
    {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
]


def handles(config: Any, tokenizer: Any) -> bool:
    text = config.get_text_config()
    rules = json.loads(tokenizer.backend_tokenizer.to_str())
    return (
        config.model_type in ("llama", "idefics3")
        and text.model_type == "llama"
        and text.rope_parameters["rope_type"] == "default"
        and text.hidden_act == "silu"
        and text.head_dim * text.num_attention_heads == text.hidden_size
        and not (text.attention_bias or text.mlp_bias)
        and (rules["pre_tokenizer"] or {}).get("pretokenizers") == SPLITTING
    )


def write(model: Any, processor: Any, folder: Path, kind: str, one_tile: bool) -> None:
    write_text(model, processor, folder / TEXT, kind)
    if hasattr(model.config, "vision_config"):
        write_vision(model, processor.image_processor, folder / VISION, kind, one_tile)


def tensors(model: Any, vision: bool) -> Iterator[tuple[str, np.ndarray]]:
    """The weights of the image encoder or of the rest. An output layer tied to the embeddings is left out."""
    for name, weight in model.named_parameters():
        if vision == ("vision_model" in name or "connector" in name):
            yield name, weight.detach().float().numpy()


def add(writer: gguf.GGUFWriter, name: str | None, array: np.ndarray, kind: str) -> None:
    assert name, "llama.cpp has a name for every weight of the models that are handled"
    if array.ndim != 2 or "position" in name:
        writer.add_tensor(name, array)
    elif kind == "q8_0" and array.shape[1] % Q8_BLOCK == 0:
        q8 = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quants.quantize(array, q8), raw_dtype=q8)
    else:
        writer.add_tensor(name, array.astype(np.float16))


def finish(writer: gguf.GGUFWriter, kind: str) -> None:
    writer.add_file_type(gguf.LlamaFileType["MOSTLY_" + kind.upper()])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Any, size: int) -> None:
    rules = json.loads(tokenizer.backend_tokenizer.to_str())
    special = {t["id"]: t["content"] for t in rules["added_tokens"]}
    by_id = {i: t for t, i in rules["model"]["vocab"].items()} | special
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id.get(i, f"[PAD{i}]") for i in range(size)])
    writer.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(size)])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in rules["model"]["merges"]])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    if tokenizer.chat_template:
        writer.add_chat_template(tokenizer.chat_template)  # for llama.cpp's server, which reads no Modelfile


def interleave(array: np.ndarray, heads: int) -> np.ndarray:
    """Pair each head's rotary halves, as llama.cpp expects."""
    return array.reshape(heads, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)


def write_text(model: Any, processor: Any, path: Path, kind: str) -> None:
    config = model.config.get_text_config()
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    add_tokenizer(writer, getattr(processor, "tokenizer", processor), config.vocab_size)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, array in tensors(model, vision=False):
        if "q_proj" in name:
            array = interleave(array, config.num_attention_heads)
        if "k_proj" in name:
            array = interleave(array, config.num_key_value_heads)
        add(writer, names.get_name(name.replace("text_model.", ""), (".weight",)), array, kind)
    finish(writer, kind)


def write_vision(model: Any, images: Any, path: Path, kind: str, one_tile: bool) -> None:
    config = model.config
    vision = config.vision_config
    layers = vision.num_hidden_layers
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_type("projector")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_image_size(vision.image_size)
    tiled = images.do_image_splitting and not one_tile
    writer.add_vision_preproc_image_size(images.size["longest_edge"] if tiled else vision.image_size)
    writer.add_vision_patch_size(vision.patch_size)
    writer.add_vision_embedding_length(vision.hidden_size)
    writer.add_vision_feed_forward_length(vision.intermediate_size)
    writer.add_vision_projection_dim(config.text_config.hidden_size)
    writer.add_vision_block_count(layers)
    writer.add_vision_head_count(vision.num_attention_heads)
    writer.add_vision_attention_layernorm_eps(vision.layer_norm_eps)
    writer.add_vision_projector_scale_factor(config.scale_factor)
    writer.add_vision_image_mean(list(images.image_mean))
    writer.add_vision_image_std(list(images.image_std))
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, layers)
    for name, array in tensors(model, vision=True):
        add(writer, names.get_name(name, (".weight", ".bias")), array, kind)
    finish(writer, kind)

"""Fetch a SmolLM2 or SmolVLM model and write it as GGUF, with a Modelfile.

Usage: gguf_convert.py HUB_NAME OUT_DIR

The tests need a real model in Ollama, and these are small enough for a CPU.
Newer Ollamas don't convert safetensors themselves.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

CHAT = """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
VISION_CHAT = """<|im_start|>{{ range .Messages }}{{ if eq .Role "system" }}System\
{{ else if eq .Role "user" }}User{{ else }}Assistant{{ end }}: {{ .Content }}<end_of_utterance>
{{ end }}Assistant:"""


def tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each name and array. NumPy has no bfloat16, the top half of a float32."""
    data = (folder / "model.safetensors").read_bytes()
    (length,) = struct.unpack_from("<Q", data)
    for name, entry in json.loads(data[8 : 8 + length]).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, not BF16")
        start, end = entry["data_offsets"]
        halves = np.frombuffer(data, "<u2", (end - start) // 2, 8 + length + start)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add(writer: gguf.GGUFWriter, name: str, array: np.ndarray) -> None:
    if array.ndim == 2 and "position" not in name:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quants.quantize(array, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, array)


def finish(writer: gguf.GGUFWriter) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, end: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    special = {t["id"]: t["content"] for t in tokenizer["added_tokens"]}
    by_id = {i: t for t, i in tokenizer["model"]["vocab"].items()} | special
    tokens = [by_id[i] for i in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(size)])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(tokens.index(end))
    writer.add_add_bos_token(False)


def interleave(array: np.ndarray, heads: int) -> np.ndarray:
    """Pair each head's rotary halves, as llama.cpp expects."""
    return array.reshape(heads, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)


def write_text(folder: Path, path: Path, config: dict[str, Any], end: str) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder, config["vocab_size"], end)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, array in tensors(folder):
        if "vision_model" in name or "connector" in name:
            continue
        if "q_proj" in name:
            array = interleave(array, config["num_attention_heads"])
        if "k_proj" in name:
            array = interleave(array, config["num_key_value_heads"])
        add(writer, names.get_name(name.replace("text_model.", ""), (".weight",)), array)
    finish(writer)


def write_vision(folder: Path, path: Path, config: dict[str, Any]) -> None:
    vision = config["vision_config"]
    layers = vision["num_hidden_layers"]
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_type("projector")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_preproc_image_size(vision["image_size"])  # few tiles, for speed
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_block_count(layers)
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, layers)
    for name, array in tensors(folder):
        if "vision_model" in name or "connector" in name:
            add(writer, names.get_name(name, (".weight", ".bias")), array)
    finish(writer)


def main(hub_name: str, out: Path) -> None:
    folder = Path(snapshot_download(hub_name, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    out.mkdir(parents=True, exist_ok=True)
    if "vision_config" in config:
        write_text(folder, out / "text.gguf", config["text_config"], "<end_of_utterance>")
        write_vision(folder, out / "vision.gguf", config)
        modelfile = f'FROM ./text.gguf\nFROM ./vision.gguf\nTEMPLATE """{VISION_CHAT}"""\n'
    else:
        write_text(folder, out / "text.gguf", config, "<|im_end|>")
        modelfile = f'FROM ./text.gguf\nTEMPLATE """{CHAT}"""\n'
    # Threads spin while they wait for each other, which on a busy machine is far slower than one.
    modelfile += "PARAMETER num_thread 1\n"
    (out / "Modelfile").write_text(modelfile, encoding="utf-8")  # last, so that it marks success


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

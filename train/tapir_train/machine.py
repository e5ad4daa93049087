"""Fits training to the hardware."""

import ctypes
import os
import platform
from typing import Any

import torch

from .problem import Problem
from .settings import Training

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h
KERNELS = "128"  # as many as one batch uses


def prepare(settings: Training) -> torch.dtype:
    """Sets the process up, and returns the type to load weights in."""
    if settings.threads:
        torch.set_num_threads(settings.threads)
    if torch.cuda.device_count() > 1 and "RANK" not in os.environ:
        raise Problem(
            "there are several GPUs, and each needs a process of its own",
            "Run `accelerate launch -m tapir_train ...`, or choose one with CUDA_VISIBLE_DEVICES.",
        )
    if not torch.cuda.is_available():
        keep_freed_memory()
        keep_few_kernels()
    # Small updates vanish in 16 bits, so only frozen weights are held in them. PEFT keeps a LoRA in 32.
    return torch.bfloat16 if has_bf16() and not settings.full else torch.float32


def has_bf16() -> bool:
    """Whether the hardware itself computes in bfloat16. Emulating it is slower than 32 bits."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def arguments() -> dict[str, Any]:
    """The Trainer's arguments. A CPU is short of time, not memory, so it recomputes nothing."""
    gpu = torch.cuda.is_available()
    return {
        "use_cpu": not gpu,
        "bf16": has_bf16(),
        "activation_checkpointing": gpu,
        "dataloader_pin_memory": gpu,
        "optim": "adamw_torch_fused",
    }


def keep_freed_memory() -> None:
    """glibc gives each large tensor back to the kernel, and every step then faults gigabytes in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)


def keep_few_kernels() -> None:
    """PyTorch and oneDNN each keep 1,024 kernels, one for each shape of matrix. Hardly any two batches share a shape."""
    for cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(cache, KERNELS)

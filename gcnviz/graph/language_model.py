"""Per-residue features from the ESM-2 protein language model."""

from __future__ import annotations

import hashlib
import io
import threading
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from cachetools import TTLCache, cached

from gcnviz.errors import DownloadError
from gcnviz.storage import cache_folder, store_in_cache
from gcnviz.structure.amino_acids import LETTERS
from gcnviz.structure.protein import Protein

MODEL = "facebook/esm2_t12_35M_UR50D"
WIDTH = 480
CONTEXT = 1022  # residues that ESM-2 was trained on at once
_FILES = ("config.json", "vocab.txt", "model.safetensors")


def is_downloaded() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(isinstance(try_to_load_from_cache(MODEL, name), str) for name in _FILES)


@cached(TTLCache(maxsize=1, ttl=60), lock=threading.Lock())
def _why_unreachable() -> str:
    """The hub client retries for minutes when there is no network, so knock once first."""
    from huggingface_hub import constants, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    try:
        urlopen(Request(hf_hub_url(MODEL, _FILES[0])), timeout=3).close()
    except OSError as error:
        return str(getattr(error, "reason", error))
    return ""


def ensure_downloaded() -> None:
    """Fetch the weights once, with the hub's progress bar, or say quickly why not."""
    if is_downloaded():
        return
    from huggingface_hub import hf_hub_download

    reason = _why_unreachable()
    try:
        for name in () if reason else _FILES:
            hf_hub_download(MODEL, name)
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        reason = " ".join(str(error).split())[:120]
    if reason:
        raise DownloadError(f"cannot download the language model {MODEL}: {reason}")


@cached({}, condition=threading.Condition())
def load(device: str) -> tuple[Any, dict[str, int]]:
    """The model and its vocabulary, loaded once however many threads ask."""
    ensure_downloaded()
    from torch import nn
    from transformers import EsmForMaskedLM, EsmTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = EsmForMaskedLM.from_pretrained(MODEL, local_files_only=True, use_safetensors=True)
    vocabulary = EsmTokenizer.from_pretrained(MODEL, local_files_only=True).get_vocab()
    for layer in model.esm.encoder.layer:  # its own GELU is the same function in five passes
        layer.intermediate = nn.Sequential(layer.intermediate.dense, nn.GELU())
    return model.to(device).eval(), vocabulary


def embed_sequence(sequence: str, device: str = "cpu") -> np.ndarray:
    """(length, WIDTH + 20): the last hidden state, then each amino acid's log-probability."""
    digest = hashlib.sha256(f"{MODEL} {sequence}".encode()).hexdigest()
    path = cache_folder("embeddings") / f"{digest}.npy"
    try:
        values: np.ndarray = np.load(path)
    except (OSError, ValueError, EOFError):
        values, buffer = _run(sequence, device), io.BytesIO()
        np.save(buffer, values)
        store_in_cache(path, buffer.getvalue())
    return values


def _run(sequence: str, device: str) -> np.ndarray:
    """A chain longer than the context is read in overlapping windows, weighted to their middles."""
    import torch

    from gcnviz.products import FastProducts

    model, vocabulary = load(device)
    total = np.zeros((len(sequence), WIDTH + len(LETTERS)), np.float32)
    weight = np.zeros((len(sequence), 1), np.float32)
    overhang = max(len(sequence) - CONTEXT, 0)
    for start in np.linspace(0, overhang, -(-overhang // (CONTEXT * 3 // 4)) + 1).astype(int):
        window = sequence[start : start + CONTEXT]
        tokens = [vocabulary[token] for token in ("<cls>", *window, "<eos>")]
        with torch.inference_mode(), FastProducts():
            hidden = model.esm(torch.tensor([tokens], device=device)).last_hidden_state[0, 1:-1]
            logits = model.lm_head(hidden)[:, [vocabulary[letter] for letter in LETTERS]]
            values = torch.cat([hidden, logits.log_softmax(-1)], dim=1).cpu().numpy()
        ramp = np.arange(1, len(window) + 1)
        taper = np.minimum(ramp, ramp[::-1])[:, None]
        total[start : start + CONTEXT] += taper * values
        weight[start : start + CONTEXT] += taper
    return (total / weight).astype(np.float16)


def embed(protein: Protein, device: str = "cpu") -> np.ndarray:
    """``embed_sequence`` for each chain on its own, in the protein's residue order."""
    if "language model" not in protein.derived:
        values = np.empty((len(protein), WIDTH + len(LETTERS)), np.float16)
        for rows, sequence in protein.chain_sequences():
            values[rows] = embed_sequence(sequence, device)
        protein.derived["language model"] = values
    found: np.ndarray = protein.derived["language model"]
    return found


def embedding(protein: Protein) -> np.ndarray:
    return embed(protein)[:, :WIDTH]


def profile(protein: Protein) -> np.ndarray:
    """Log-probabilities from one unmasked pass."""
    return embed(protein)[:, WIDTH:]

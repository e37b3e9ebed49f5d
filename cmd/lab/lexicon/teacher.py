"""Word vectors from two pretrained models, with numpy alone."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import BertWordPieceTokenizer, Tokenizer

Floats = NDArray[np.float32]
MEANING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENTITY_MODEL = "dslim/bert-base-NER"
HEADS, LAYERS = 12, 12


def fetch(model: str) -> Path:
    return Path(snapshot_download(model, allow_patterns=["model.safetensors", "*.json", "vocab.txt"]))


def encode(weights: dict[str, Floats], ids: NDArray[np.int64]) -> Floats:
    """The sentence encoder's output for a batch of equally long inputs."""
    batch, length = ids.shape

    def norm(x: Floats, name: str) -> Floats:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-12)
        scaled: Floats = x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]
        return scaled

    def dense(x: Floats, name: str) -> Floats:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids] + weights["embeddings.position_embeddings.weight"][:length]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings").reshape(batch * length, -1)
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(batch, length, HEADS, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = q @ k.swapaxes(2, 3) / np.float32(np.sqrt(q.shape[-1]))
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(x.shape)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    pooled: Floats = x.reshape(batch, length, -1).mean(1)
    return pooled


def meanings(words: list[str]) -> Floats:
    """Each word through the whole multilingual encoder, which puts a word beside its translations."""
    folder = fetch(MEANING_MODEL)
    weights, tokenizer = load_file(folder / "model.safetensors"), Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    ids = [encoding.ids for encoding in tokenizer.encode_batch(words)]
    by_length = defaultdict(list)
    for i, row in enumerate(ids):
        by_length[len(row)].append(i)
    out = np.zeros((len(words), 384), np.float32)
    for rows in by_length.values():
        for start in range(0, len(rows), 128):
            batch = rows[start : start + 128]
            out[batch] = encode(weights, np.array([ids[i] for i in batch]))
    return out


def entities(words: list[str]) -> tuple[Floats, NDArray[np.bool_]]:
    """A name finder's input vectors for each word with a capital, and whether it knows the word whole."""
    folder = fetch(ENTITY_MODEL)
    table = load_file(folder / "model.safetensors")["bert.embeddings.word_embeddings.weight"]
    tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
    ids = [e.ids for e in tokenizer.encode_batch([word.capitalize() for word in words], add_special_tokens=False)]
    return np.stack([table[row].mean(0) for row in ids]), np.array([len(row) == 1 for row in ids])

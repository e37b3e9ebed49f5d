"""togguf.py MODEL_DIR OUT.gguf: convert SmolLM2 (Llama, BF16 safetensors) to an F16 GGUF file for llama.cpp.

llama.cpp's own converter needs PyTorch; this one needs only the `gguf` package.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]


def load(path: Path) -> Any:  # noqa: ANN401
    return json.loads(path.read_bytes())


def add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], folder: Path) -> None:
    tokenizer = load(folder / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(vocabulary))])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(load(folder / "tokenizer_config.json")["chat_template"])


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """Read safetensors by hand, since NumPy has no BF16: it is the upper half of a float32."""
    raw = path.read_bytes()
    body = 8 + int.from_bytes(raw[:8], "little")
    for name, entry in json.loads(raw[8:body]).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}: only BF16 can be converted")
        start, end = entry["data_offsets"]
        halves = np.frombuffer(raw[body + start : body + end], np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(tensor: Tensor, heads: int) -> Tensor:
    """Reorder each head's rows: llama.cpp's RoPE rotates neighbours, where Transformers pairs the two halves."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def convert(folder: Path, out: Path) -> None:
    config = load(folder / "config.json")
    writer = gguf.GGUFWriter(out, "llama")
    add_architecture(writer, config)
    add_tokenizer(writer, config, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in read_tensors(folder / "model.safetensors"):
        if "q_proj" in name:
            tensor = interleave(tensor, config["num_attention_heads"])
        elif "k_proj" in name:
            tensor = interleave(tensor, config["num_key_value_heads"])
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if renamed is None:
            sys.exit(f"{name} is not a Llama tensor")
        # llama.cpp wants the norms' vectors in float32.
        writer.add_tensor(renamed, tensor.astype(np.float16) if tensor.ndim > 1 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))

#!/usr/bin/env python3
"""Sets up llama.cpp's server with a tiny chat model, for the tests and for trying escalation.

It needs micromamba and a network, and takes about 1.5 GB. The model, SmolLM2-135M-Instruct (Apache-2.0),
tests the protocols. It says nothing about a large model's answers.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from _environment import ROOT

MODEL, REVISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def install(folder: Path) -> None:
    if not (folder / "env/bin/llama-server").exists():
        if not shutil.which("micromamba"):
            sys.exit("This needs micromamba, to install llama.cpp from conda-forge.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(folder / "env")]
        subprocess.run([*create, "--channel", "conda-forge", "llama.cpp=*=cpu*"], check=True)
    if not (folder / "model.gguf").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "converter"], check=True)
        python = folder / "converter/bin/python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", "gguf", "huggingface_hub<1"], check=True)
        subprocess.run([python, __file__, folder, "--convert"], check=True)
        shutil.rmtree(folder / "converter")


def convert(target: Path) -> None:
    """Runs in the converter's own environment."""
    import gguf
    from huggingface_hub import hf_hub_download

    *settings, weights = (Path(hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES)
    config, tokenizer, chat = (json.loads(path.read_bytes()) for path in settings)
    writer = gguf.GGUFWriter(draft := target.with_suffix(".draft"), "llama")
    _describe(writer, config, tokenizer, chat)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _tensors(weights).items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the halves of a rotation differently
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(target)


def _describe(writer: Any, config: dict[str, Any], tokenizer: dict[str, Any], chat: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary, special = tokenizer["model"]["vocab"], {each["id"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([3 if id_ in special else 1 for id_ in range(len(vocabulary))])  # control, normal
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])


def _tensors(path: Path) -> dict[str, Any]:
    """The checkpoint is in bfloat16, which NumPy lacks: it is the upper half of a float32."""
    import numpy as np

    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: (np.frombuffer(data[start + begin : start + end], "<u2").astype("<u4") << 16)
        .view("<f4")
        .reshape(entry["shape"])
        for name, entry in json.loads(data[8:start]).items()
        if name != "__metadata__"
        for begin, end in [entry["data_offsets"]]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / ".venv-llama")
    parser.add_argument("--convert", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if arguments.convert:
        convert(folder / "model.gguf")
        return
    install(folder)
    print(f"Start it with: {folder}/env/bin/llama-server --model {folder}/model.gguf --temp 0 --port 8080")


if __name__ == "__main__":
    main()

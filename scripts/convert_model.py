"""Convert a small model from safetensors to the GGUF file that llama-server reads.

FOLDER holds config.json, tokenizer.json, tokenizer_config.json, the .safetensors files
and, if the model has one, chat_template.jinja. Known are SmolLM2, SmolLM3, and BERT
sentence embedders with a multilingual (Unigram) tokenizer. Needs gguf and numpy.
"""

import argparse
import base64
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import numpy.typing as npt

Json = dict[str, Any]
Tensor = npt.NDArray[np.float32]

# llama.cpp's names for the ways in which tokenizers split text, by their steps.
PRE_TOKENIZERS: dict[tuple[str, ...], str] = {
    ("Digits", "ByteLevel"): "smollm",
    ("Split", "ByteLevel"): "smaug-bpe",
}
# Tensors that play no part in a mean-pooled embedding.
UNUSED = ("pooler.", "embeddings.position_ids")


class UnsupportedError(Exception):
    """The model is of a kind that would be converted wrongly."""


class Model:
    """The files of one model."""

    def __init__(self, folder: Path) -> None:
        self.config: Json = json.loads((folder / "config.json").read_bytes())
        self.tokenizer: Json = json.loads((folder / "tokenizer.json").read_bytes())
        self.settings: Json = json.loads(
            (folder / "tokenizer_config.json").read_bytes()
        )
        self.shards = sorted(folder.glob("*.safetensors"))
        if not self.shards:
            raise UnsupportedError("it has no .safetensors file")
        template = folder / "chat_template.jinja"
        self.template: str = (
            template.read_text(encoding="utf-8")
            if template.exists()
            else self.settings.get("chat_template", "")
        )

    def tensors(self) -> Iterator[tuple[str, Tensor]]:
        """Yield each weight by name, holding only that one in memory."""
        for shard in self.shards:
            data = np.memmap(shard, np.uint8, "r")
            body = 8 + int.from_bytes(data[:8].tobytes(), "little")
            header: Json = json.loads(data[8:body].tobytes())
            for name, entry in sorted(header.items()):
                if name.startswith(("__metadata__", *UNUSED)):
                    continue
                start, end = entry["data_offsets"]
                values = widen(data[body + start : body + end], entry["dtype"])
                yield name, values.reshape(entry["shape"])


def widen(raw: npt.NDArray[np.uint8], stored_as: str) -> Tensor:
    """Read weights as float32. numpy has no bfloat16: it is the top of a float32."""
    if stored_as == "BF16":
        return (raw.view("<u2").astype(np.uint32) << 16).view(np.float32)
    if stored_as in ("F16", "F32"):
        return raw.view("<f2" if stored_as == "F16" else "<f4").astype(np.float32)
    raise UnsupportedError(f"its weights are stored as {stored_as}")


def add_vocabulary(out: gguf.GGUFWriter, model: Model, pieces: dict[int, str]) -> None:
    """Write the tokens, padded to the size of the embedding table."""
    kinds = dict.fromkeys(pieces, gguf.TokenType.NORMAL)
    for added in model.tokenizer["added_tokens"]:
        pieces[added["id"]] = added["content"]
        kinds[added["id"]] = (
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        )
    ids = range(model.config["vocab_size"])
    tokens = [pieces.get(i, f"[PAD{i}]") for i in ids]
    out.add_token_list(tokens)
    out.add_token_types([kinds.get(i, gguf.TokenType.UNUSED) for i in ids])
    for role, add in (
        ("bos_token", out.add_bos_token_id),
        ("eos_token", out.add_eos_token_id),
        ("unk_token", out.add_unk_token_id),
        ("pad_token", out.add_pad_token_id),
    ):
        if (token := model.settings.get(role)) in tokens:
            add(tokens.index(token))


def describe_llama(out: gguf.GGUFWriter, model: Model) -> None:
    config, tokenizer = model.config, model.tokenizer
    steps = (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])
    splitting = PRE_TOKENIZERS.get(tuple(step["type"] for step in steps))
    if splitting is None:
        raise UnsupportedError("its tokenizer is not SmolLM's")
    if config.get("rope_scaling"):
        raise UnsupportedError("it scales its positions (rope_scaling)")
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(splitting)
    add_vocabulary(out, model, {i: t for t, i in tokenizer["model"]["vocab"].items()})
    merges = tokenizer["model"]["merges"]
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    out.add_add_bos_token(False)
    if not model.template:
        raise UnsupportedError("it has no chat template; choose an instruct model")
    out.add_chat_template(model.template)


def describe_bert(out: gguf.GGUFWriter, model: Model) -> None:
    if model.tokenizer["model"]["type"] != "Unigram":
        raise UnsupportedError("its tokenizer is not a multilingual (Unigram) one")
    out.add_layer_norm_eps(model.config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_token_type_count(model.config["type_vocab_size"])

    vocab = model.tokenizer["model"]["vocab"]
    out.add_tokenizer_model("t5")
    add_vocabulary(out, model, {i: piece for i, (piece, _) in enumerate(vocab)})
    padding = [-10000.0] * (model.config["vocab_size"] - len(vocab))
    out.add_token_scores([score for _, score in vocab] + padding)
    charsmap = model.tokenizer["normalizer"]["precompiled_charsmap"]
    out.add_precompiled_charsmap(base64.b64decode(charsmap))
    out.add_add_space_prefix(True)
    out.add_remove_extra_whitespaces(True)
    out.add_add_bos_token(True)
    out.add_add_eos_token(True)


def interleave(weights: Tensor, heads: int) -> Tensor:
    """Reorder each head's rows: llama.cpp rotates neighbours, not halves."""
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_tensors(out: gguf.GGUFWriter, model: Model, arch: gguf.MODEL_ARCH) -> None:
    """Write matrices in eight bits, or a chat model's layers in four for speed."""
    config = model.config
    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    for source, values in model.tensors():
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise UnsupportedError(f"it has an unknown tensor, {source}")
        if ".q_proj." in source:
            values = interleave(values, config["num_attention_heads"])
        elif ".k_proj." in source:
            values = interleave(values, config["num_key_value_heads"])
        if values.ndim == 1 or name.startswith(("position_embd", "token_types")):
            out.add_tensor(name, values)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            if arch != gguf.MODEL_ARCH.BERT and name.startswith("blk."):
                kind = gguf.GGMLQuantizationType.Q4_0
            out.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)


def convert(folder: Path, target: Path) -> None:
    model = Model(folder)
    config = model.config
    families = {
        "llama": (gguf.MODEL_ARCH.LLAMA, describe_llama),
        "smollm3": (gguf.MODEL_ARCH.SMOLLM3, describe_llama),
        "bert": (gguf.MODEL_ARCH.BERT, describe_bert),
    }
    if config["model_type"] not in families:
        raise UnsupportedError(f"its architecture is {config['model_type']}")
    arch, describe = families[config["model_type"]]

    partial = target.with_name(target.name + ".part")
    out = gguf.GGUFWriter(partial, config["model_type"])
    out.add_name(target.stem)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(config["num_attention_heads"])
    describe(out, model)
    add_tensors(out, model, arch)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    partial.replace(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("target", metavar="FILE.gguf", type=Path)
    args = parser.parse_args()
    try:
        convert(args.folder, args.target)
    except UnsupportedError as error:
        sys.exit(f"cannot convert this model: {error}. Use a ready GGUF file of it.")
    except (OSError, ValueError) as error:
        sys.exit(f"cannot convert {args.folder}: {error}")


if __name__ == "__main__":
    main()

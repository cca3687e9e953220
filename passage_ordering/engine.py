"""A model's weights, laid out for ordering. It runs the model's own passes, and needs no transformers.

Each attention's three projections are one product, and layers are plain functions, which cost less
to call than modules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from modeling_bart_pointer.architectures import PassageInput, TokenInput
from modeling_bart_pointer.heads import Pointer
from modeling_bart_pointer.network import Network

from .int8 import Int8Linear, quantize
from .precision import DTYPES

Layer = Callable[[Tensor], Tensor]


@dataclass
class Compiled:
    """All that an engine is built from."""

    config: dict[str, Any]
    tensors: dict[str, Tensor]
    tokenizer: str  # as JSON


def compile_model(model: Any, tokenizer: Any, precision: str) -> Compiled:
    """Convert an fp32 model. int8 covers BART's linear layers; the rest stays in fp32."""
    tensors = {name: weight.detach() for name, weight in model.named_parameters()}  # a tied weight comes once
    for name in [name for name in tensors if ".self_attn.q_proj." in name]:
        parts = [tensors.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        tensors[name.replace("q_proj", "qkv_proj")] = torch.cat(parts)
    for name, weight in list(tensors.items()):
        if precision == "int8" and ".layers." in name and weight.dim() == 2:
            tensors[name], tensors[name.replace(".weight", ".scales")] = quantize(weight)
        else:
            tensors[name] = weight.to(DTYPES[precision])
    config = {**model.config.to_dict(), "hidden_size": model.config.hidden_size, "precision": precision}
    return Compiled(config, tensors, tokenizer.backend_tokenizer.to_str())


class BareTokenizer:
    """The part of a transformers tokenizer that `tokenization.tokenize` calls."""

    def __init__(self, definition: str) -> None:
        self.backend_tokenizer = backend = Tokenizer.from_str(definition)
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True

    def __call__(self, texts: list[str], **options: Any) -> dict[str, list[list[int]]]:
        rows = self.backend_tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return {"input_ids": [row.ids for row in rows]}


class Engine(Network):
    training = False

    def __init__(self, compiled: Compiled, device: torch.device) -> None:
        self.config, self.device = SimpleNamespace(**compiled.config), device
        self.tokenizer = BareTokenizer(compiled.tokenizer)
        weights = _Weights(self.config, {name: weight.to(device) for name, weight in compiled.tensors.items()})
        self.model = SimpleNamespace(encoder=weights.stack("encoder"), decoder=weights.stack("decoder"))
        with torch.random.fork_rng(devices=[]):  # new modules draw weights, which must not move the caller's generator
            passages = PassageInput(self.config) if self.config.decoder_input == "passages" else TokenInput()
            self.passages = weights.fill("passages", passages)
            self.pointer = weights.fill("pointer", Pointer(self.config))


@dataclass
class _Weights:
    """Builds stand-ins for BART's modules, with the attributes that `layers.py` reads."""

    config: Any
    tensors: dict[str, Tensor]

    def fill(self, name: str, module: torch.nn.Module) -> torch.nn.Module:
        module.load_state_dict({key: self.tensors[f"{name}.{key}"] for key in module.state_dict()}, assign=True)
        return module.eval().requires_grad_(False)

    def stack(self, side: str) -> SimpleNamespace:
        config, name = self.config, f"model.{side}"
        words = self.tensors.get(f"{name}.embed_tokens.weight", self.tensors["model.shared.weight"])
        scale = config.d_model**0.5 if config.scale_embedding else 1.0
        positions = self.tensors[f"{name}.embed_positions.weight"]
        offset = len(positions) - config.max_position_embeddings
        return SimpleNamespace(
            training=False,
            embed_tokens=lambda tokens: F.embedding(tokens, words).mul_(scale),
            embed_positions=SimpleNamespace(weight=positions, offset=offset, num_embeddings=len(positions)),
            layernorm_embedding=self.norm(f"{name}.layernorm_embedding"),
            layers=[self.layer(side, f"{name}.layers.{n}") for n in range(getattr(config, f"{side}_layers"))],
        )

    def layer(self, side: str, name: str) -> SimpleNamespace:
        layer = SimpleNamespace(
            training=False,
            fc1=self.linear(f"{name}.fc1"),
            fc2=self.linear(f"{name}.fc2"),
            activation_fn=self.activation(),
            final_layer_norm=self.norm(f"{name}.final_layer_norm"),
        )
        attentions = {"self_attn": ["qkv_proj", "out_proj"]}
        if side == "decoder":
            attentions["encoder_attn"] = ["q_proj", "k_proj", "v_proj", "out_proj"]
        heads = getattr(self.config, f"{side}_attention_heads")
        for kind, parts in attentions.items():
            linears = {part: self.linear(f"{name}.{kind}.{part}") for part in parts}
            setattr(layer, kind, SimpleNamespace(training=False, num_heads=heads, **linears))
            setattr(layer, f"{kind}_layer_norm", self.norm(f"{name}.{kind}_layer_norm"))
        return layer

    def linear(self, name: str) -> Layer:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        if weight.dtype == torch.int8:
            return Int8Linear(weight, self.tensors[f"{name}.scales"], bias)
        return partial(F.linear, weight=weight, bias=bias)

    def norm(self, name: str) -> Layer:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return lambda states: torch.layer_norm(states, weight.shape, weight, bias)

    def activation(self) -> Layer:
        if self.config.activation_function == "gelu":
            return F.gelu
        from transformers.activations import ACT2FN

        return ACT2FN[self.config.activation_function]

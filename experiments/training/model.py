"""The policy and its critic, in torch."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.neural.choices import FEATURES
from tricklab.agents.neural.network import Network
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array

from .config import Settings
from .muon import Muon


class Policy(nn.Module):
    """The actor: a ReLU network over the compact observation alone.

    `known_inputs` and `known_outputs` mark those that have come up in training.
    """

    known_inputs: Tensor
    known_outputs: Tensor

    def __init__(self, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        sizes = pairwise([inputs] + [settings.width] * settings.depth)
        layers = [nn.Linear(*size) for size in sizes]
        self.layers: Any = nn.ModuleList(layers)
        self.head = nn.Linear(settings.width, FEATURES + outputs)
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(self.head.weight)
        self.register_buffer("known_inputs", torch.zeros(inputs))
        self.register_buffer("known_outputs", torch.zeros(outputs))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Return the head, and the last hidden layer as the critic's embedding.

        The head holds a weight for each move feature, and then a number for each output: see `choices.logit_of`.
        """
        embedding = observations
        for layer in self.layers:
            embedding = layer(embedding).relu_()
        return self.head(embedding), embedding

    def tensors(self) -> dict[str, Array]:
        """Return the weights as a `Network` has them. An input that never came up is still random, so it is zeroed."""
        weights = [layer.weight.T for layer in self.layers]
        found = {
            "first": weights[0] * self.known_inputs[:, None],
            "hidden": torch.stack([weights[-1].new_zeros(2 * weights[-1].shape[1:]), *weights[1:]])[1:],
            "biases": torch.stack([layer.bias for layer in self.layers]),
            "head": self.head.weight.T,
            "head_bias": self.head.bias,
            **dict(self.named_buffers()),
        }
        return {name: np.array(tensor.detach().cpu().numpy(), order="C") for name, tensor in found.items()}

    def load_network(self, network: Network) -> None:
        """Take over the weights of a stored network of the same shape."""
        stored: Mapping[str, Array] = network.tensors
        if stored["biases"].shape != (len(self.layers), self.head.in_features):
            depth, width = stored["biases"].shape
            raise InvalidInput(f"the network to start from needs the settings depth = {depth} and width = {width}")
        state = {name: stored[name] for name in ("known_inputs", "known_outputs")}
        state |= {"head.weight": stored["head"].T, "head.bias": stored["head_bias"]}
        for depth, weights in enumerate([stored["first"], *stored["hidden"]]):
            state |= {f"layers.{depth}.weight": weights.T, f"layers.{depth}.bias": stored["biases"][depth]}
        self.load_state_dict({name: torch.tensor(values) for name, values in state.items()})


class Critic(nn.Module):
    """The value function. It sees the policy's embedding, and where every card lies."""

    def __init__(self, cards: int, settings: Settings) -> None:
        super().__init__()
        width = settings.critic_width
        self.from_features, self.from_cards = nn.Linear(settings.width, width), nn.Linear(cards, width, bias=False)
        self.hidden, self.head = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, embedding: Tensor, cards: Tensor) -> Tensor:
        """Return a value for each row."""
        mixed = (self.from_features(embedding) + self.from_cards(cards)).relu_()
        return self.head(self.hidden(mixed).relu_()).squeeze(1).float()


class ActorCritic(nn.Module):
    """The policy and its critic on one device. Matrices are multiplied in bf16 where it has units for that."""

    def __init__(self, inputs: int, outputs: int, cards: int, settings: Settings, device: torch.device) -> None:
        super().__init__()
        self.policy, self.critic, self.device = Policy(inputs, outputs, settings), Critic(cards, settings), device
        self.dtype = torch.bfloat16 if _has_bf16(device) else torch.float32
        self.to(device)

    def act(self, observations: Array) -> tuple[Tensor, Tensor]:
        """Return the policy's head and embedding for some rows of flags."""
        return self.policy(self._as_input(observations))

    def value(self, embedding: Tensor, hidden_cards: Array) -> Tensor:
        """Return the critic's values, in units of a typical score."""
        return self.critic(embedding, self._as_input(hidden_cards))

    def autocast(self) -> Any:
        """Return the context that `act` and `value` must be called in. It multiplies matrices in `dtype`."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _as_input(self, flags: Array) -> Tensor:
        return torch.from_numpy(flags).to(self.device).to(self.dtype)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Return Muon for the hidden matrices, and Adam for the rest. The schedule sets their rates."""
        is_hidden = {name: values.ndim == 2 and "head" not in name for name, values in self.named_parameters()}
        matrices, rest = (
            [p for name, p in self.named_parameters() if is_hidden[name] == kind] for kind in (True, False)
        )
        return [Muon(matrices, self.dtype), torch.optim.Adam(rest, fused=True)]


def _has_bf16(device: torch.device) -> bool:
    """Tell whether a device multiplies in bf16 natively. Where that is only emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has_units = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()  # noqa: SLF001
    # These two follow ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA, which can forbid the units' use.
    if not has_units or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()  # noqa: SLF001

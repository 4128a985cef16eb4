"""The critic, and a policy with its critic on a device."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.neural.network import TRAINING, StoredNetwork
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array

from .acting import Networks, Stack
from .buffer import RolloutBuffer
from .policy import Actor, Forward, Policy, as_arrays, grow_from, stack_of
from .sparse import from_flags, stored_by_input

_TRAINING_PARTS = "critic.", "policy.locations."


class Critic(nn.Module):
    """The value function. It sees the policy's embedding, where every card lies, and any features of those."""

    def __init__(self, embedding: int, cards: int, width: int) -> None:
        super().__init__()
        self.from_features = nn.Linear(embedding, width)
        self.from_cards = stored_by_input(nn.Linear(cards, width, bias=False))
        self.hidden, self.head = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, embedding: Tensor, buffer: RolloutBuffer) -> Tensor:
        """Return a value for each decision."""
        cards = from_flags(self.from_cards.weight, buffer.hidden, buffer.decisions["estimate"])
        mixed = (self.from_features(embedding) + cards).relu_()
        return self.head(self.hidden(mixed).relu_()).squeeze(1).float()

    def stack(self) -> Stack:
        """Return the critic as it now is, for the compiled forward pass."""
        return stack_of([(x.weight, x.bias) for x in (self.from_cards, self.from_features, self.hidden, self.head)])


class ActorCritic(nn.Module):
    """The policy and any critic on one device. Matrices are multiplied in bf16 where it has units for that."""

    def __init__(self, policy: Actor, critic_width: int | None, device: torch.device) -> None:
        """Without a `critic_width` there are no values. A policy with a value head needs no critic."""
        super().__init__()
        self.policy, self.has_values, self.device = policy, critic_width is not None, device
        is_needed, cards = critic_width is not None and not policy.has_value_head, policy.interface.hidden_flags
        self.critic = Critic(policy.embedding_width, cards, critic_width or 0) if is_needed else None
        self.dtype = torch.bfloat16 if _has_bf16(device) else torch.float32
        self.to(device)

    def act(self, buffer: RolloutBuffer) -> Forward:
        """Run the policy on some decisions."""
        with self._autocast():
            return self.policy(buffer)

    def value(self, forward: Forward, buffer: RolloutBuffer) -> Tensor:
        """Return the values of the same decisions, in units of a typical payment."""
        if not self.has_values:
            raise InvalidInput("an algorithm that reads values must set uses_critic = True")
        if self.critic is None:
            return forward.outputs["value"].flatten().float()
        with self._autocast():
            return self.critic(forward.embedding, buffer)

    def in_integers(self) -> Networks:
        """Return the policy and the critic for the compiled tables. For a user's model they are blanks."""
        policy = self.policy.stack() if isinstance(self.policy, Policy) else None
        return Networks.of(self.policy.interface, policy, self.critic.stack() if policy and self.critic else None)

    def training_tensors(self) -> dict[str, Array]:
        """Return the parts of our network that only training needs, for its file: the critic and the locations.

        They have 16 bits, which is enough to start from. A run that goes on reads its checkpoint.
        """
        own = self.state_dict() if isinstance(self.policy, Policy) else {}
        return as_arrays({TRAINING + name: own[name].half() for name in own if name.startswith(_TRAINING_PARTS)})

    def load_training_tensors(self, network: StoredNetwork) -> None:
        """Take over each of those parts from a stored network, if it has it and it fits."""
        own = self.training_tensors()
        for part in _TRAINING_PARTS:
            stored = {name: network.tensors.get(name) for name in own if name.startswith(TRAINING + part)}
            if all(_fits(values, own[name]) for name, values in stored.items()):
                grow_from(self, {name.removeprefix(TRAINING): network.tensors[name] for name in stored})

    def _autocast(self) -> Any:
        return torch.autocast(self.device.type, torch.bfloat16) if self.dtype == torch.bfloat16 else nullcontext()

    def trained_weights(self) -> list[Tensor]:
        """Return the parameters that are not frozen."""
        return [weights for weights in self.parameters() if weights.requires_grad]

    def parameter_groups(self) -> dict[str, list[Tensor]]:
        """Return the parameters by how they are optimised. Muon takes the hidden matrices, and Adam all else."""
        critic = [*self.critic.parameters()] if self.critic else []
        layers = [self.critic.from_features, self.critic.from_cards, self.critic.hidden] if self.critic else []
        own = dict(self.policy.named_children()) if isinstance(self.policy, Policy) else {}
        kinds: dict[str, set[Tensor]] = {
            "matrices": {*self.policy.hidden_matrices()},
            "critic's matrices": {layer.weight for layer in layers},
            "critic's others": {*critic},
            **{name: {*own[name].parameters()} if name in own else set() for name in ("standings", "jumps")},
            "others": {*self.parameters()},
        }
        groups: dict[str, list[Tensor]] = {kind: [] for kind in kinds}
        for weights in self.trained_weights():
            groups[next(kind for kind in kinds if weights in kinds[kind])].append(weights)
        return groups


def _fits(stored: Array | None, own: Array) -> bool:
    return stored is not None and stored.ndim == own.ndim and all(np.less_equal(stored.shape, own.shape))


def _has_bf16(device: torch.device) -> bool:
    """Tell whether a device multiplies in bf16 natively. Where that is only emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False
    has_units = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()  # noqa: SLF001
    # These two follow ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA, which can forbid the units' use.
    if not has_units or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()  # noqa: SLF001

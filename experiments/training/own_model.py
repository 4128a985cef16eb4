"""A user's `torch.nn.Module` as the trainer's actor, and as the ONNX network that is stored of it."""

import copy
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.core.runner import place_of
from tricklab.agents.neural.network import StoredNetwork
from tricklab.agents.neural.onnx_network import LEFT_OUT, OPSET, OnnxNetwork, first_line, split_model
from tricklab.envs import SelfPlay
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.support.errors import quoted

from .buffer import RolloutBuffer
from .interface import Interface
from .policy import Actor, Forward, as_arrays
from .sparse import as_tensor, of_choices

_TRIAL_ROWS = 5, 1, 3  # the first is traced; the others show that the graph takes any number
_SMALLEST_HIDDEN_SIDE = 16


@contextmanager
def _blamed(what: str) -> Iterator[None]:
    """Turn an exception of a model that is being tried into one message, with its line."""
    try:
        yield
    except InvalidInput:
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise InvalidInput(f"{what}: {first_line(cause)}{place_of(cause) or place_of(error)}") from error


@contextmanager
def _silence() -> Iterator[None]:
    """The exporter reports its steps, and prints whole graphs when it fails."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)


def _named_outputs(returned: Any) -> dict[str, Tensor]:
    if isinstance(returned, Tensor):
        returned = {"logits": returned}
    elif isinstance(returned, tuple | list) and len(returned) == 2:
        returned = dict(zip(("logits", "value"), returned, strict=True))
    is_named = isinstance(returned, Mapping) and "logits" in returned
    if not is_named or not all(isinstance(name, str) and isinstance(x, Tensor) for name, x in returned.items()):
        raise InvalidInput(
            "a model must return its logits, a pair of logits and values, or a dict of tensors with the key 'logits', "
            f"not {type(returned).__name__}"
        )
    return {"logits": returned["logits"], **returned}


def _trial_observations(interface: Interface) -> list[Tensor]:
    """Return batches of real observations, each from a few moves later in its deals."""
    tables, found = SelfPlay(interface.game, max(_TRIAL_ROWS), observation=interface.encoding.name), []
    step = tables.reset(seed=0)
    for rows in _TRIAL_ROWS:
        found.append(torch.tensor(step.observations[:rows], dtype=torch.float32))
        for _ in range(interface.game.seats):
            step = tables.step(step.masks.argmax(axis=1))
    return found


class _Exported(nn.Module):
    """What the ONNX graph computes. An action that was never legal in training has an untrained logit, and loses."""

    def __init__(self, model: nn.Module, known_outputs: Tensor) -> None:
        super().__init__()
        self.model, self.known_outputs = model, nn.Buffer(known_outputs)

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        logits, *others = _named_outputs(self.model(observations)).values()
        return logits + LEFT_OUT * (1 - self.known_outputs), *others


class OwnModel(Actor):
    """A user's model. Making one tries it and exports it, so that what can't be stored is refused before training.

    Args:
        make: A module, or a class or function that makes one from the numbers of inputs and actions.
    """

    def __init__(self, make: Any, interface: Interface) -> None:
        super().__init__(interface)
        inputs, actions = self.embedding_width, self._actions = interface.encoding.length, interface.outputs
        with _blamed(f"cannot create the model from ({inputs}, {actions})"):
            self.model = copy.deepcopy(make) if isinstance(make, nn.Module) else make(inputs, actions)
        if not isinstance(self.model, nn.Module):
            raise InvalidInput(f"a model must be a torch.nn.Module, not {quoted(self.model)}")
        self.to("cpu").eval()
        trials = _trial_observations(interface)
        names = [self._checked_outputs(observations) for observations in trials][0]  # noqa: RUF015 (each is a check)
        if {weights.dtype for weights in self.model.parameters() if weights.requires_grad} != {torch.float32}:
            raise InvalidInput("a model must have parameters to train, and all of them in float32")
        self.has_value_head = "value" in names
        with _blamed("the model can't be exported to ONNX"):
            self._constants, self._graph = self._export(trials[0], names)
            self._check_export(interface.game.name, trials)

    def forward(self, buffer: RolloutBuffer) -> Forward:
        """Run the model. The critic reads the observation itself."""
        observations = as_tensor(buffer.observations(self.interface), self.known_inputs.device).float()
        outputs = _named_outputs(self.model(observations))
        return Forward(of_choices(outputs["logits"], buffer), observations, outputs)

    def own_loss(self, batch: Any) -> Tensor | float:
        """Return the model's `loss(outputs, batch)`, if it has such a method."""
        if not hasattr(self.model, "loss"):
            return 0.0
        loss = self.model.loss({name: values.float() for name, values in batch.outputs.items()}, batch)  # type: ignore[operator]
        if not isinstance(loss, Tensor) or loss.ndim:
            raise InvalidInput(f"a model's loss must be a tensor of one number, not {quoted(loss)}")
        batch.log(own_loss=loss)
        return loss

    def hidden_matrices(self) -> list[Tensor]:
        """Return the weights of the linear layers that are neither narrow nor as wide as the logits."""
        layers = (layer for layer in self.model.modules() if isinstance(layer, nn.Linear))
        return [
            x.weight for x in layers if min(x.weight.shape) >= _SMALLEST_HIDDEN_SIDE and x.out_features != self._actions
        ]

    def network(self, game: str, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> OnnxNetwork:
        """Return the graph that was exported at the start, with the present weights."""
        return OnnxNetwork(game, self._constants | as_arrays(self.state_dict()) | dict(tensors), facts, self._graph)

    def load_network(self, network: StoredNetwork) -> None:
        """Take over the weights that a model of the same architecture has stored."""
        own = self.state_dict()
        for name in own.keys() | {name for name in network.tensors if name.startswith("model.")} - set(self._constants):
            if name not in own or name not in network.tensors or network.tensors[name].shape != own[name].shape:
                raise InvalidInput(
                    f"the network to start from has another architecture than the model: see the tensor {name}"
                )
        self.load_state_dict({name: torch.tensor(network.tensors[name]) for name in own})

    def _checked_outputs(self, observations: Tensor) -> list[str]:
        with torch.no_grad(), _blamed(f"the model fails on observations of shape {tuple(observations.shape)}"):
            outputs, rows = _named_outputs(self.model(observations)), len(observations)
        allowed: dict[str, list[tuple[int, ...]]] = {"logits": [(rows, self._actions)], "value": [(rows,), (rows, 1)]}
        for name, shapes in allowed.items():
            if name in outputs and (outputs[name].shape not in shapes or not outputs[name].is_floating_point()):
                raise InvalidInput(
                    f"for observations of shape {tuple(observations.shape)} the model's {name} must be floats of shape "
                    f"{shapes[0]}, not {outputs[name].dtype} of shape {tuple(outputs[name].shape)}"
                )
        return list(outputs)

    def _export(self, observations: Tensor, names: list[str]) -> tuple[dict[str, Array], bytes]:
        """Return the graph's constants and the graph. Unoptimised, it reads each weight under its name in torch."""
        with _silence():
            program = torch.onnx.export(
                _Exported(self.model, self.known_outputs).eval(),
                (observations,),
                input_names=["observations"],
                output_names=names,
                dynamic_shapes=({0: torch.export.Dim("rows")},),
                opset_version=OPSET,
                optimize=False,
                verbose=False,
            )
        assert program is not None
        model = program.model_proto
        for node in model.graph.node:
            del node.metadata_props[:]  # they quote the user's source and its paths
        tensors, graph = split_model(model)
        return {name: values for name, values in tensors.items() if name not in self.state_dict()}, graph

    def _check_export(self, game: str, trials: list[Tensor]) -> None:
        """Compare the graph with torch under other weights than it was traced with."""
        other = copy.deepcopy(self)
        with torch.no_grad():
            other.known_outputs.fill_(1)
            for weights in other.parameters():
                weights.add_(0.02 * torch.randn_like(weights))
            network = other.network(game, {}, {})
            for observations in trials:
                expected = _named_outputs(other.model(observations))["logits"].numpy()
                found = network.run({"observations": observations.numpy()})
                if found.shape != expected.shape or not np.allclose(found, expected, 1e-2, 1e-3 * abs(expected).max()):
                    raise InvalidInput(
                        "the model gives other logits in ONNX than in torch: in eval mode they must be finite, and "
                        "follow from the observations and the weights alone"
                    )

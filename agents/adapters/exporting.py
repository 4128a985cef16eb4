"""Networks for other programs: as ONNX files, with the inputs that those take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tricklab.simulator import Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import translated
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.files import FilePath, as_path, check_output

from ..core.agent import Agent
from ..loading import build_agent, label_of
from ..neural.agent import Learned, Shipped
from ..neural.kinds import network_file
from ..neural.network import CHECKPOINT, StoredNetwork
from ..neural.onnx_export import as_onnx
from ..neural.outside_evaluators import feed_of


def _network_for(spec: str | Agent, game: Game | None) -> StoredNetwork:
    agent = build_agent(spec)
    if isinstance(agent, Learned):
        if game is not None and game.name != agent.network.game:
            raise InvalidInput(f"{label_of(spec)} is for {agent.network.game}, not for {game.name}")
        return agent.network
    if not isinstance(agent, Shipped):
        raise InvalidInput(f"{label_of(spec)} has no network: name a run's folder, a network's file or net")
    if not isinstance(game, Game):
        raise InvalidInput(f"{label_of(spec)} has a network for each game, so give the game too, as in --game skat")
    return agent.bot_for(game).network


def export_onnx(agent: str | Agent, out: FilePath, game: Game | None = None) -> None:
    """Write an agent's network as an ONNX file. The file's path can then be used as an agent's name.

    Only the network is exported, without the weakening of `easy` and `medium` or the search of `hard`.

    Args:
        agent: A run's folder, a network's file, or a bot that comes with tricklab.
        out: The file to write, whose name must end in .onnx.
        game: A rule set. It is needed for a bot that comes with tricklab, which has a network for each game.

    Raises:
        InvalidInput: The agent has no network, `out` would overwrite the network of this agent or of a training run, or
            the extra [onnx] is not installed.
    """
    if as_path(out).suffix.lower() != ".onnx":
        raise InvalidInput(f"the file's name must end in .onnx, and {out} doesn't")
    network, folder = _network_for(agent, game), as_path(out).parent
    check_output(out, network.file)
    if (folder / CHECKPOINT).exists() and network_file(folder).name == as_path(out).name:
        raise InvalidInput(f"{out} is the network that its run plays by: choose another name")
    as_onnx(network).save(out)


class OnnxInputs(NamedTuple):
    """What `onnx_inputs` returns.

    Attributes:
        inputs: The network's inputs by name, as onnxruntime's `run` takes them. Each is float32, with a row for each
            view.
        moves: For each view, a dict from each legal action to its move in words. Play the one with the highest logit.
    """

    inputs: dict[str, Array]
    moves: list[dict[int, str]]


def onnx_inputs(agent: str | Agent, views: Sequence[View]) -> OnnxInputs:
    """Return what an agent's exported network must be given for some views, and how to read its logits.

    Raises:
        InvalidInput: The agent has no network, or in one of the views another seat is to move.
    """
    game, states = (batch := ViewBatch.of(views)).game, states_of(batch)
    inputs, (_, masks, orders) = feed_of(as_onnx(_network_for(agent, game)), game, states)
    rows, actions = masks.nonzero()
    codes = translated(states.take(rows), orders[rows], np.ascontiguousarray(actions), are_actions=True)
    moves: list[dict[int, str]] = [{} for _ in states]
    for row, action, code in zip(rows.tolist(), actions.tolist(), codes.tolist(), strict=True):
        moves[row][action] = game.move_words[code]
    return OnnxInputs(inputs, moves)

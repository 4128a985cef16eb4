"""Fits the tiny networks that play the cards in the Ascenseur playouts, for `fit_card_values.py`."""

import numpy as np
import torch
from torch.nn import functional

from tricklab.agents.core.contract import describe_moves
from tricklab.agents.core.move_list import MAX_FEATURES, MoveList
from tricklab.experiments.rating.ascenseur_playouts import SITUATIONS, UNITS
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import clone, reserve
from tricklab.simulator.core.contract import apply
from tricklab.simulator.model.internals import states_of

CHOICES, STEPS, SIZE = 60_000, 5000, 96  # the first and the last are for each situation
MOST_CARDS = 11  # to choose from; longer lists are rare, and would all have to be padded


@kernel
def _gather(starts, ends, features, labels, counts):
    """Note each choice of a card under its situation, with the number of cards and the one that was played."""
    move_list = reserve(MoveList)
    for deal in range(len(starts)):
        state = clone(starts[deal])
        for turn in range(ends[deal].logged):
            move, move_list.listed = ends[deal].moves[turn], 0
            if turn >= state.seats:
                describe_moves(state, move_list)
            if 1 < move_list.listed <= MOST_CARDS and counts[move_list.row] < features.shape[1]:
                row, at = move_list.row, counts[move_list.row]
                counts[row], labels[row, at, 0] = at + 1, move_list.listed
                for place in range(move_list.listed):
                    labels[row, at, 1] += place * (move_list.moves[place] == move)
                    for feature in range(MAX_FEATURES):
                        features[row, at, place, feature] = round(1024 * move_list.features[place, feature])
            apply(state, move)


def fit_imitators(batches, scale):
    """Return for each situation the numbers of an imitator that predicts the cards in some played batches."""
    features = np.zeros((SITUATIONS, round(scale * CHOICES), MOST_CARDS, MAX_FEATURES), np.int16)  # in 1024ths
    labels, counts = np.zeros((*features.shape[:2], 2), np.int64), np.zeros(SITUATIONS, np.int64)
    for batch, starts in batches:
        _gather(starts, states_of(batch), features, labels, counts)
    features, labels, counts = map(torch.from_numpy, (features, labels, counts))
    torch.manual_seed(0)
    shapes = (MAX_FEATURES, UNITS), (1, UNITS), (UNITS, 1), (MAX_FEATURES, 1)
    parts = [(0.2 * torch.randn(SITUATIONS, *shape)).requires_grad_() for shape in shapes]
    matrix, biases, of_units, of_features = parts
    optimiser, steps = torch.optim.Adam(parts), max(round(scale * STEPS), 20)
    schedule, total = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.04, total_steps=steps, pct_start=0.1), 0.0
    for step in range(steps):
        chosen = torch.arange(SITUATIONS)[:, None], (torch.rand(SITUATIONS, SIZE) * counts[:, None]).long()
        rows, (listed, played) = features[chosen].flatten(1, 2) / 1024, labels[chosen].flatten(0, 1).T
        logits = (torch.baddbmm(biases, rows, matrix).relu() @ of_units + rows @ of_features).view(-1, MOST_CARDS)
        loss = functional.cross_entropy(logits.masked_fill(torch.arange(MOST_CARDS) >= listed[:, None], -1e4), played)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        total += loss.item() * (step >= steps - 20) / 20
    print(f"imitators: loss {total:.4f}", flush=True)
    return torch.cat([part.detach().flatten(1) for part in parts], dim=1).numpy()

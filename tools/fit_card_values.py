"""Fits the networks by which `tricklab rate` values the cards: `python tools/fit_card_values.py [GAME ...]`.

Tables of the TEACHERS play fresh deals, and the network learns from each deal's features what was played and whether it
was made. It needs torch, and takes about ten minutes on one core.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from fit_imitators import fit_imitators
from mixed_tables import play, seat_at_random
from torch.nn import functional

from tricklab.agents.neural.network import write_tensors
from tricklab.experiments.rating import ascenseur, skat
from tricklab.experiments.rating.games import MODELS
from tricklab.experiments.rating.model import MODEL_FORMAT, card_keys
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.games.skat.cards import GRAND, NULL
from tricklab.simulator.model.internals import states_of

TEACHERS = ["heuristic", "easy", "medium", "net", "net:temperature=1"]
FIRST_SEED = 1_000_000  # the checks use lower ones
BATCH = 2000  # deals that are played together


class SkatLessons:
    """The labels are the item that was played, with 12 for none, and its classic score."""

    deals, epochs, widths, outputs = 300_000, 8, (64, 48), 4

    def for_playouts(self, batches, scale):
        return {}

    def rules(self, rng):
        return Skat(scoring="seeger")

    def labels(self, batch, features):
        ends, rows = states_of(batch), np.arange(len(batch))
        declarers, kinds = ends["declarer"].astype(np.int64), ends["kind"]
        is_first = skat.column(features, "kind")[rows, skat.CONTRACTS * declarers] == kinds
        places = np.select([kinds == NULL, kinds == GRAND, is_first], [3, 2, 0], 1)
        scores = batch.scores[rows, declarers]
        items = np.where(declarers < 0, features.shape[1], skat.CONTRACTS * declarers + places)
        values = skat.column(features, "value")[rows, items % features.shape[1]]
        return features, np.stack([items, (scores - 50 * np.sign(scores)) / values], axis=1).astype(np.float32)

    def loss(self, outputs, labels):
        items, ratios = labels[:, 0].long(), labels[:, 1]
        loss = functional.cross_entropy(functional.pad(outputs[..., skat.IS_PLAYED], (0, 1)), items, reduction="sum")
        is_played = items < outputs.shape[1]
        own, ratios = outputs[is_played, items[is_played]], ratios[is_played]
        loss += 2 * functional.binary_cross_entropy_with_logits(
            own[:, skat.IS_WON], (ratios > 0) * 1.0, reduction="sum"
        )
        logarithms = torch.where(ratios > 0, own[:, skat.WINNINGS], own[:, skat.LOSSES])
        ratios = torch.where(ratios > 0, ratios, -ratios / 2)
        return (loss + 2 * functional.poisson_nll_loss(logarithms, ratios, reduction="sum")) / len(items)


class AscenseurLessons:
    """Each seat is a lesson of its own. Its labels are its bet's output, whether it made it, and a mask of bets."""

    deals, epochs, widths, outputs = 500_000, 5, (128, 64), 2 * ascenseur.BETS
    _variants = ({"deck": 32}, {"hook": "never"}, {"indian": True, "max_cards": 3}, {"must_trump": True})

    def for_playouts(self, batches, scale):
        return {"imitators": fit_imitators(batches, scale)}

    def rules(self, rng):
        options = {"players": int(rng.choice([2, 3, 4, 5, 6, 7], p=[0.04, 0.15, 0.55, 0.12, 0.08, 0.06]))}
        options |= self._variants[rng.integers(len(self._variants))] if rng.random() < 0.15 else {}
        rounds = Ascenseur(**options).match_length
        return Ascenseur(**options, no_trump_rounds=range(1, rounds + 1, 2) if rng.random() < 0.08 else ())

    def labels(self, batch, features):
        ends, seats, near = states_of(batch), batch.game.seats, ascenseur.bets_of(features)
        places = (ends["bets"][:, :seats] - near[..., 0]).clip(0, ascenseur.BETS - 1)
        is_possible = (near >= 0) & (near <= ends["cards"][:, None, None])
        labels = np.dstack([places, (ends["bets"] == ends["tricks"])[:, :seats], is_possible])
        return features.reshape(-1, 1, features.shape[2]), labels.reshape(-1, labels.shape[2]).astype(np.float32)

    def loss(self, outputs, labels):
        bets, made = outputs[:, 0].split(ascenseur.BETS, dim=1)
        places = labels[:, 0].long()
        loss = functional.cross_entropy(bets.masked_fill(labels[:, 2:] == 0, -1e4), places)
        return loss + 4 * functional.binary_cross_entropy_with_logits(
            made.gather(1, places[:, None])[:, 0], labels[:, 1]
        )


LESSONS = {"skat": SkatLessons(), "ascenseur": AscenseurLessons()}


def played_batches(name, deals):
    """Yield finished batches, each with its states as they were dealt."""
    for seed in range(FIRST_SEED, FIRST_SEED + -(-deals // BATCH)):
        rng = np.random.default_rng(seed)
        batch = LESSONS[name].rules(rng).batch(min(deals, BATCH), seed)
        yield batch, play(batch, TEACHERS, seat_at_random(rng, len(TEACHERS), len(batch), batch.game.seats), seed)


def examples(name, batches):
    """The features and the labels of some played batches."""
    parts = [
        LESSONS[name].labels(batch, MODELS[name].features(batch.game, starts, card_keys(starts)))
        for batch, starts in batches
    ]
    return [torch.from_numpy(np.concatenate(part)) for part in zip(*parts, strict=True)]


def fit(lessons, features, labels, size=512):
    """Return the tensors of a network, with the standardising of the features folded into the first."""
    torch.manual_seed(0)
    sample = features[:: max(len(features) // 50_000, 1)].flatten(0, 1)
    means, spreads = sample.mean(dim=0), sample.std(dim=0).clamp(min=0.1)
    widths = (features.shape[2], *lessons.widths, lessons.outputs)
    linear = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    network = torch.nn.Sequential(*[part for layer in linear for part in (layer, torch.nn.ReLU())][:-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    steps = lessons.epochs * -(-len(features) // size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(lessons.epochs):
        total = 0.0
        for rows in torch.randperm(len(features)).split(size):
            loss = lessons.loss(network((features[rows] - means) / spreads), labels[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item() * len(rows)
        print(f"epoch {epoch + 1}: loss {total / len(features):.4f}", flush=True)
    layers = [(layer.weight.detach().T, layer.bias.detach()) for layer in linear]
    layers[0] = layers[0][0] / spreads[:, None], layers[0][1] - (means / spreads) @ layers[0][0]
    return {
        f"{part} {depth}": tensor.numpy().copy()
        for depth, layer in enumerate(layers)
        for part, tensor in zip(("matrix", "biases"), layer, strict=True)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="skat or ascenseur; by default both")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of deals")
    parser.add_argument("--out", type=Path, help="a folder to write to, in place of the package's")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for name in arguments.games or LESSONS:
        model, deals = MODELS[name], round(arguments.scale * LESSONS[name].deals)
        batches = list(played_batches(name, deals))
        model.tensors = LESSONS[name].for_playouts(batches, arguments.scale)
        model.tensors |= fit(LESSONS[name], *examples(name, batches))
        file = arguments.out / model.file.name if arguments.out else model.file
        write_tensors(file, MODEL_FORMAT, model.tensors, {"game": name, "deals": deals, "teachers": TEACHERS})

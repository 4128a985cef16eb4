"""Models and a method as users would write them."""

import torch
from torch import nn

from tricklab.experiments.training import Algorithm


class Plain(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(inputs, 64), nn.LayerNorm(64), nn.ReLU(), nn.Linear(64, actions))

    def forward(self, observations):
        return self.layers(observations)


class ManyHeads(nn.Module):
    """With a value head, batch norm, dropout, a frozen layer, and a guess at the next seat's cards."""

    def __init__(self, inputs, actions):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1))
        self.frozen = nn.Linear(32, 32).requires_grad_(False)
        self.policy, self.value, self.cards = nn.Linear(32, actions), nn.Linear(32, 1), nn.Linear(32, 32)

    def forward(self, observations):
        x = self.body(observations / 10)
        return {"cards": self.cards(x), "logits": self.policy(x + self.frozen(x)), "value": self.value(x)}

    def loss(self, outputs, batch):
        return nn.functional.binary_cross_entropy_with_logits(outputs["cards"], batch.hidden_cards[:, 1])


class TooNarrow(Plain):
    def forward(self, observations):
        return super().forward(observations)[:, 1:]


class Misfit(Plain):
    def __init__(self, inputs, actions):
        super().__init__(inputs + 1, actions)


class Branching(Plain):
    def forward(self, observations):
        logits = super().forward(observations)
        return logits if observations.sum() > 3 else -logits


class Noisy(Plain):
    def forward(self, observations):
        logits = super().forward(observations)
        return logits + torch.randn_like(logits)


class Listing(Plain):
    def forward(self, observations):
        return super().forward(observations).tolist()


class Mistyped(Algorithm):
    def loss(self, batch, schedule):
        return batch.log_porb.mean()


class Diverging(Algorithm):
    def loss(self, batch, schedule):
        return (batch.logit / 0).mean()

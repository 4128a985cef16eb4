"""Trains MaskablePPO to bet at Ascenseur, and rates the result. Needs `tricklab[sb3]`.

python examples/train_betting.py [STEPS]
"""

import sys

import torch
from sb3_contrib import MaskablePPO

from tricklab.agents import Agent, PolicyAgent, load_agent
from tricklab.envs.sb3 import SB3VecEnv
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur


class RandomBettor(Agent):
    """Plays its cards as the learner's helper does, so that only the bets differ."""

    def prepare(self, game):
        self.helper = load_agent("heuristic", game)

    def act(self, view, rng):
        return rng.choice(view.legal_moves) if view.phase == "bet" else self.helper.act(view, rng)


def main(steps=4_000_000, deals=2_000):
    torch.set_num_threads(1)  # quicker for so small a network
    env = SB3VecEnv("tricklab/AscenseurBetting-v0", 256, cards=10, observation="compact")
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=8, batch_size=512, n_epochs=2, learning_rate=lambda left: 2e-3 * left, seed=0
    )
    model.learn(steps)

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    learned = PolicyAgent(policy, "compact", decides="bids", label="ppo")
    return tournament(Ascenseur(), [learned, "heuristic", RandomBettor()], deals, seed=1, cards=10)


if __name__ == "__main__":
    print(main(*map(int, sys.argv[1:2])))

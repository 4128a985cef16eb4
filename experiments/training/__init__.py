"""Training by self-play. Only the modules that train import torch.

Read `ppo` first. `rollout` collects its data, `gae` and `losses` are its mathematics, and `loop` runs it.
"""

"""Self-play PPO. Only the modules that train import torch."""

"""Sweeps: every combination of some settings of the trainer, over several seeds."""

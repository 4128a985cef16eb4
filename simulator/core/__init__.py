"""Compiled code that all games share: the state, the contract that a game implements, sampling and the kernels."""

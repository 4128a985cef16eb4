"""Duplicate tournaments: who sits where, the lockstep loop, and the ratings."""

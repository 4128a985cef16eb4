"""Skat: the official rules and the house rules."""

from . import engine, knowledge, observation, scoring  # noqa: F401 (they implement the contract)

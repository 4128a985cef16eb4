"""Skat: the official rules and the house rules."""

from . import compact, engine, knowledge, observation, scoring, statistics  # noqa: F401 (they implement the contract)

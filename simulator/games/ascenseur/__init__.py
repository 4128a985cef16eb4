"""Ascenseur, also known as Oh Hell."""

from . import compact, engine, knowledge, observation  # noqa: F401 (they implement the contract)

"""Ascenseur, also known as Oh Hell."""

from . import engine, knowledge, observation  # noqa: F401 (they implement the contract)

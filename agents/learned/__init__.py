"""Agents that play by a trained network. Playing needs no torch."""

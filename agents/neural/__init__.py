"""Trained networks: their files, their compiled forward pass, their levels, and search with them. Needs no torch."""

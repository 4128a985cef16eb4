"""Exact answers in small games: `walk` builds a `tree`, on which `measure` and `cfr` work in `passes`."""

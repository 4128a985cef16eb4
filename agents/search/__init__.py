"""Search over determinizations: beliefs about the hidden cards, flat Monte Carlo, and ISMCTS."""

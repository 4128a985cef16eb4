"""What all agents share: `Agent`, the compiled contract, weights, the training spec and the registry of games."""

"""The agents that move without searching, and the rollouts that the searching ones build on."""

"""Bridges to other software: a policy function as an agent, and our agents as a program."""

"""Plumbing for the other folders: terminal output, workers, and compiling ahead of use."""

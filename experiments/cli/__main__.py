"""`python -m tricklab.experiments.cli` is the command, for a process that doesn't know where its script is."""

from . import main

if __name__ == "__main__":
    main()

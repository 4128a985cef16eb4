"""Speed measurements. Each row times tricklab and its baseline in turns, in the same run."""

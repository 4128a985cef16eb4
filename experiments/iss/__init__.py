"""A client that seats an agent on an International Skat Server."""

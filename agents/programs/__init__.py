"""Bots that run as programs of their own, in any language."""

"""Hands, views, deals and score sheets as SVG and HTML. They load nothing, and all text in them is escaped."""

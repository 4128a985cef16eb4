"""Text, SVG and HTML from plain values. Nothing here knows a rule, loads a resource or leaves text unescaped."""

"""Sphinx's settings for `make docs`: the manual's pages, and an API reference from the docstrings."""

from pygments.lexers.special import TextLexer
from sphinx.highlighting import lexers

project = "tricklab"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = project
html_show_copyright = False

default_role = "code"
add_module_names = False
python_use_unqualified_type_names = True
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True}
napoleon_use_ivar = True
myst_heading_anchors = 3
myst_enable_extensions = ["dollarmath", "html_image"]  # formulas and <img>, written so that GitHub shows them too
lexers["csv"] = TextLexer()

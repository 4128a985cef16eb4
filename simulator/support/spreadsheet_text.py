"""Users' text in a CSV file, kept from being run as a formula whatever separator a spreadsheet splits at."""

import re

# Where a cell may begin, and then a formula. An apostrophe that is there already gets one more, so that none is lost.
_START, _FORMULA = r"""((?:^|[;|\t\r\n])[ "]*+)""", r"(?='*+[-=+@\uff1d\uff0b\uff0d\uff20])"
_UNESCAPED, _ESCAPED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")


def escaped(text: str) -> str:
    """Put an apostrophe before all that a spreadsheet could take for a formula."""
    return _UNESCAPED.sub(r"\1'", text)


def unescaped(text: str) -> str:
    """Take those apostrophes off again."""
    return _ESCAPED.sub(r"\1", text) if "'" in text else text

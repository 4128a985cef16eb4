"""Words in English that a page can also say in another language."""

from typing import Any, Self


class Phrase(str):
    """English text with a `code`, under which the pages have their own words for it, and the `values` in those."""

    code: str
    values: dict[str, Any]

    def __new__(cls, text: str, code: str = "", /, **values: Any) -> Self:
        phrase = super().__new__(cls, text)
        phrase.code, phrase.values = code, values
        return phrase

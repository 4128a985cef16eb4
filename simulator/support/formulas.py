"""Arithmetic that a user has typed, such as "10 + bet * bet". Nothing in it is ever run as Python."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from .errors import InvalidInput, quoted, unknown

MAX_FORMULA_LENGTH = 200
MAX_FORMULA_NUMBER = 1_000_000  # of any number in a formula, and of every step of its working
_MOST_EXPONENT = 64
_SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*", "^": "**", "²": "**2"})


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1 or not 0 <= exponent <= _MOST_EXPONENT:
        raise InvalidInput(f"an exponent must be a whole number from 0 to {_MOST_EXPONENT}")
    return base ** int(exponent)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


class Formula:
    """Whole numbers, some names, brackets and the signs + - * / // and ^, worked out exactly.

    Args:
        what: The formula's name, for messages.
        text: The formula, or a whole number.
        names: Those that it may use.
    """

    def __init__(self, what: str, text: object, names: Sequence[str]) -> None:
        self._what = what
        if isinstance(text, bool) or not isinstance(text, str | int) or quoted(text).startswith("a huge"):
            raise InvalidInput(f"{what} must be a formula such as '10 + {names[0]}', not {quoted(text)}")
        if len(str(text)) > MAX_FORMULA_LENGTH:
            raise InvalidInput(f"{what} is longer than the limit of {MAX_FORMULA_LENGTH} characters")
        self.text = " ".join(str(text).lower().split()).removeprefix("=").strip()
        plain = self.text.translate(_SIGNS)
        complaint = f"{what} may hold only whole numbers, {', '.join(names)}, brackets and + - * / // ^"
        try:
            if not all(letter.isalnum() or letter in " ()+-*/" for letter in plain):
                raise ValueError
            self._tree = ast.parse(plain, mode="eval").body
        except (SyntaxError, ValueError, MemoryError):
            raise self._unreadable(f"{complaint}, and {quoted(self.text)} can't be read so") from None
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Name) and node.id not in names:
                raise self._unreadable(f"{what}: {unknown('name', node.id, names)}")
            is_number = isinstance(node, ast.Constant) and type(node.value) is int
            if not is_number and type(node) not in (ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, *_OPERATORS):
                raise self._unreadable(f"{complaint}, and {quoted(self.text)} has something else")

    def __call__(self, values: Mapping[str, int]) -> int:
        """Return its value, or raise InvalidInput if that is no whole number or is too large."""
        try:
            if (value := self._value(self._tree, values)).denominator == 1:
                return int(value)
            why = f"it gives {value}, which is no whole number; // divides and rounds down"
        except ZeroDivisionError:
            why = "it divides by 0"
        except InvalidInput as error:
            why = str(error)
        given = ", ".join(f"{name} {value}" for name, value in values.items())
        message = f"{self._what}={quoted(self.text)} fails for {given}: {why}"
        raise InvalidInput.coded("formula_fails", message, formula=self.text, given=given)

    def _unreadable(self, message: str) -> InvalidInput:
        return InvalidInput.coded("formula", message, formula=self.text)

    def _value(self, node: Any, values: Mapping[str, int]) -> Fraction:
        if isinstance(node, ast.BinOp | ast.UnaryOp):
            operands = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            value = Fraction(_OPERATORS[type(node.op)](*(self._value(operand, values) for operand in operands)))
        else:
            value = Fraction(values[node.id] if isinstance(node, ast.Name) else node.value)
        if max(abs(value.numerator), value.denominator) > MAX_FORMULA_NUMBER:
            raise InvalidInput(f"a number in it is above the limit of {MAX_FORMULA_NUMBER:,}")
        return value

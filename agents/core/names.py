"""How a name such as "mc:worlds=200" or "mymodule:Mine" becomes an agent or a belief."""

import importlib
import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any, Generic, TypeVar

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted, unknown
from tricklab.simulator.support.files import as_path

from .agent import AgentError

Part = TypeVar("Part")

_LABELLED = re.compile(r"(?P<label>[^:=]*)=(?P<spec>.*)", re.DOTALL)
_USERS_CLASS = re.compile(r"(?P<module>\w[\w.]*):(?P<name>\w+)(:(?P<options>.*))?", re.DOTALL)
_COMMAS = re.compile(r",(?![^()]*\))")  # but for those in brackets
_BRACKETED = re.compile(r"\((.*=.*)\)")

BUILDERS: dict[type, Callable[[Any], Any]] = {}
"""For `Agent` and `Belief`, the function that builds one from a name. `loading`, which knows them all, fills it in."""


def build(base: type[Part], spec: object) -> Part:
    """Return the agent or the belief that a name stands for, or check one that is an object. It is not yet prepared."""
    return BUILDERS[base](spec)


def given_label(spec: str) -> str | None:
    """Return the `name` of "name=spec", if there is one."""
    labelled = _LABELLED.fullmatch(spec)
    return labelled["label"].strip() if labelled else None


def without_label(spec: str) -> str:
    """Return a name without any "label=" in front."""
    labelled = _LABELLED.fullmatch(spec)
    return (labelled["spec"] if labelled else spec).strip()


def with_options(spec: str, options: Mapping[str, Any]) -> str:
    """Return a name with further options. A list becomes its items, joined by "+"."""
    texts = {name: "+".join(map(str, x)) if isinstance(x, list) else str(x) for name, x in options.items()}
    texts = {name: f"({text})" if "," in text else text for name, text in texts.items()}
    return spec + ("," if "=" in without_label(spec) else ":") + ",".join(f"{name}={x}" for name, x in texts.items())


@dataclass(frozen=True)
class Catalogue(Generic[Part]):
    """The names of one kind of part."""

    base: type[Part]
    built_in: Callable[[], Mapping[str, Callable[..., Part]]]
    from_path: Callable[..., Part]
    """Takes the name of a file or a folder, and options."""
    other_forms: Sequence[str]
    """What a message lists besides the built-in names."""

    def build(self, spec: str, options: Mapping[str, Any]) -> Part:
        """Return what a name without a label stands for. `options` are added to those in the name."""
        name, _, text = spec.partition(":")
        if name.lower() in (built_in := self.built_in()):
            return construct(name, built_in[name.lower()], text, options)
        # A path may hold colons, and so may the value of an option.
        for end in reversed([*(at for at, letter in enumerate(spec) if letter == ":"), len(spec)]):
            path, text = spec[:end], spec[end + 1 :]
            # Path's own test raises on a name that is too long.
            if path and (path == spec or "=" in text) and os.path.exists(as_path(path)):  # noqa: PTH110
                return construct(path, partial(self.from_path, path), text, options)
        if (users := _USERS_CLASS.fullmatch(spec)) is None:
            given = name if "=" in spec else spec
            raise InvalidInput(unknown(self.base.__name__.lower(), given, [*built_in, *self.other_forms]))
        found = self._import_class(users["module"], users["name"])
        return construct(users["name"], found, users["options"] or "", options)

    def _import_class(self, module_name: str, name: str) -> type[Part]:
        classes = {
            found: value
            for found, value in vars(import_named(module_name)).items()
            if isinstance(value, type) and issubclass(value, self.base) and value is not self.base
        }
        if name not in classes:
            others = f"choose from {', '.join(classes)}" if classes else "it has none"
            raise InvalidInput(
                f"{name} is no subclass of tricklab.agents.{self.base.__name__} in {module_name}; {others}"
            )
        return classes[name]


def import_named(module_name: str) -> ModuleType:
    """Import a module that a user has named, or raise AgentError."""
    try:
        return importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot import the module {module_name}: {type(error).__name__}: {error}") from error


def construct(name: str, make: Callable[..., Part], text: str, options: Mapping[str, Any]) -> Part:
    """Call a class with the options in a text such as "depth=2,greedy=true", and with some more."""
    parameters = inspect.signature(make).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    written = [[part.strip() for part in item.partition("=")] for item in filter(None, _COMMAS.split(text))]
    for option, has_value, value in (*written, *((option, "=", "...") for option in options)):
        if option not in parameters and not takes_any:
            if not parameters:
                raise InvalidInput(f"{name} takes no options, but was given {quoted(option + has_value + value)}")
            raise InvalidInput(unknown(f"option of {name}", option, parameters))
        if not has_value:
            raise InvalidInput(f"the option {option} of {name} needs a value, as in {option}=100")
    try:
        return make(**{option: _value(value) for option, _, value in written} | dict(options))
    except InvalidInput:
        raise
    except Exception as error:
        raise AgentError(f"cannot create {name}: {type(error).__name__}: {error}") from error


def _value(text: str) -> Any:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), inner[1] if (inner := _BRACKETED.fullmatch(text)) else text)

"""Checks on what a program hands to a public function, so that a wrong type gets a message."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from torch import nn

from explorer_core.decoding.edits import listed
from explorer_core.decoding.inputs import read_source, read_target
from explorer_core.errors import InputError, expect
from explorer_core.models.model import Model
from explorer_core.trace import Trace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NO_LISTS = (str, bytes, Mapping, set, frozenset)  # a dict's keys() and items() keep its order


def _items(value: Any, rule: str) -> list[Any]:
    """Any iterable that keeps an order, as a list."""
    if not isinstance(value, Iterable) or isinstance(value, _NO_LISTS):
        raise InputError(f"{rule}, not {type(value).__name__}.")
    return list(value)


def _texts(texts: Any) -> list[str]:
    return [texts] if isinstance(texts, str) else _items(texts, "The texts must be a list")


def _forced(value: Any, what: str) -> str | list[str]:
    if isinstance(value, str):
        return value
    tokens = _items(value, f"The {what} must be text or a list of tokens")
    return [expect(token, str, f"A token of the {what} must be text") for token in tokens]


def _pairs(pairs: Any) -> list[tuple[Any, Any]]:
    rule = "Each pair must be two inputs, or an input and a target, as in [(first, second)]"
    found = [_items(pair, rule) for pair in _items(pairs, "The pairs must be a list")]
    if odd := [pair for pair in found if len(pair) != 2]:
        raise InputError(f"{rule}, not {len(odd[0])}.")
    return [(first, _forced(second, "pair's second half")) for first, second in found]


def _path(value: Any, rule: str) -> Any:
    if "\0" in expect(os.fspath(expect(value, str | os.PathLike, rule)), str, rule):
        raise InputError("A path cannot hold a null character.")
    return value


def _model_or_name(name: Any) -> Any:
    if isinstance(name, Model | nn.Module):
        return name
    return _path(name, "A model is named by text or a folder's path, or is given as a module")


def _sites(sites: Any) -> list[Any]:
    """The result is by name, so a set will do, and so will ``model.sites.all``."""
    rule = "The sites must be a list"
    return [sites] if isinstance(sites, str) else list(expect(sites, Iterable, rule))


def _targets(targets: Any) -> list[Any] | None:
    if targets is None:
        return None
    each = [targets] if isinstance(targets, str) else _items(targets, "The targets must be a list")
    return [_forced(target, "target") for target in each]


def _head(head: Any) -> tuple[Any, ...] | None:
    rule = "A head is its layer and its number, as in (1, 2)"
    if head is not None and len(head := tuple(_items(head, rule))) != 2:
        raise InputError(f"{rule}.")
    return head


# By the parameter's name. Texts, numbers and contrasts are checked where their limits are.
_CHECKS: dict[str, Callable[[Any], Any]] = {
    "name": _model_or_name,
    "path": lambda path: _path(path, "The path must be text or a Path"),
    "model": lambda model: expect(model, Model, "The model must be what load() returns"),
    "trace": lambda trace: expect(trace, Trace, "The trace must be what decode() returns"),
    "texts": _texts,
    "sites": _sites,
    "targets": _targets,
    "head": _head,
    "gold": lambda gold: None if gold is None else _items(gold, "The gold links must be a list"),
    "pairs": _pairs,
    "prefix": lambda prefix: "" if prefix is None else _forced(prefix, "prefix"),
    "target": lambda target: None if target is None else _forced(target, "target"),
    "edits": listed,
    "progress": lambda progress: expect(progress, Callable, "progress must be a function"),
}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Wrap ``function`` so that its arguments are checked, and iterables become lists."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            if name in _CHECKS:
                bound.arguments[name] = _CHECKS[name](value)
        return function(*bound.args, **bound.kwargs)

    return call


_READERS: dict[str, Callable[[Model, Any], object]] = {
    "texts": read_source,
    "targets": read_target,
    "pairs": lambda model, pair: (read_source(model, pair[0]), read_target(model, pair[1])),
}


@contextmanager
def placing(model: Model, **lists: Iterable[Any]) -> Iterator[None]:
    """If the block refuses its input, name the first item of ``lists`` that cannot be read."""
    try:
        yield
    except InputError:
        for name, items in lists.items():
            for index, item in enumerate(items):
                try:
                    _READERS[name](model, item)
                except InputError as error:
                    raise InputError(f"{name}[{index}]: {error}") from None
        raise

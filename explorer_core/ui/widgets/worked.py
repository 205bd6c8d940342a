"""The equations with one cell's real numbers in them."""

import re
from collections.abc import Sequence

import streamlit as st

from explorer_core.analysis.attention import WorkedCell
from explorer_core.analysis.gates import WorkedUnit
from explorer_core.models.cells import Cell
from explorer_core.models.sites import Sites
from explorer_core.trace import Array
from explorer_core.ui.markup import Html, tag

Line = tuple[str, str, str, str]  # name, formula, the same with numbers, result
MOST_PIECES = 12
_SUMMED = "the sum of that over all keys"
_SWITCHED_OFF = "this head is off, so zeros replace the sum over all keys"


def _n(value: float, digits: int = 3) -> str:
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")


def _term(value: float, digits: int = 3) -> str:
    text = _n(value, digits)
    return f"({text})" if text.startswith("−") else text


def _vector(values: Array) -> str:
    return f"[{', '.join(_n(value, 2) for value in values[:3].tolist())}, …]".replace(" ", "\u00a0")


def _result(recorded: float, by_formula: float, digits: int = 3) -> str:
    """They differ only where an edit has overruled the formula."""
    if abs(recorded - by_formula) < 1e-4:
        return _n(recorded, digits)
    return f"{_n(by_formula, digits)}, edited to {_n(recorded, digits)}"


def _formula(text: str) -> Html:
    """An underscore makes the next letter a subscript."""
    parts = re.split(r"_(\w)", text)
    return tag("i", *(tag("sub", part) if index % 2 else part for index, part in enumerate(parts)))


def _show(lines: Sequence[Line], classes: str = "") -> None:
    cells: list[Html] = []
    for name, formula, numbers, result in lines:
        cells += [tag("b", name), tag("span", _formula(formula), numbers, tag("strong", result))]
    st.html(tag("div", *cells, classes=f"worked {classes}"))


def unit(cell: type[Cell], worked: WorkedUnit) -> None:
    terms = {
        site: tuple(map(_term, value)) if isinstance(value, tuple) else _term(value)
        for site, value in worked.recorded.items()
    }
    lines = []
    for name, gate in cell.about.gates.items():
        # A negative number needs no brackets of its own right after an opening one.
        numbers = re.sub(r"\(\((−[\d.]+)\)", r"(\1", gate.terms.format(**terms))
        result = _result(worked.recorded[name], worked.by_formula[name])
        lines.append((name, gate.formula, f"= {numbers} = ", result))
    _show(lines, "compact")


def _merged(pieces: Array) -> Line:
    """``pieces`` [query, key] of one merged cell."""
    sums = [" + ".join(map(_n, row)) for row in pieces.tolist()]
    if pieces.size > MOST_PIECES:
        sums = [_n(float(pieces.sum()))]
    total = " + ".join(f"({one})" if len(sums) > 1 and "+" in one else one for one in sums)
    numbers = f"({total}) / {len(pieces)} = " if len(pieces) > 1 else f"{total} = "
    result = _n(float(pieces.sum(axis=1).mean()), 4)
    return "word", "a column's pieces add, and a row's average", numbers, result


def attention_cell(cell: WorkedCell, sites: Sites, pieces: Array, is_off: bool) -> None:
    """``pieces`` [query, key] are the weights that the picked cell merges."""
    additive = sites.additive
    if cell.masked:
        mask = "A decoder may not see tokens that it has not read yet.", "exp(−∞) = "
        _show([("mask", *mask, _n(cell.weight))])
        return
    d, total = len(cell.terms), float(cell.terms.sum())
    lines: list[Line] = [
        ("query", "", f"{'W s + W′ y' if additive else 'q'} = {_vector(cell.query)}", ""),
        ("key", "", f"{'U h' if additive else 'k'} = {_vector(cell.key)}", ""),
    ]
    if additive:
        terms = " + ".join(_term(term, 2) for term in cell.terms[:3].tolist())
        lines.append(
            ("score", f"vᵀ tanh(query + key), {d} terms", f"{terms} + … = ", _n(cell.score))
        )
    else:
        pairs = zip(cell.query[:2].tolist(), cell.key[:2].tolist(), strict=True)
        terms = " + ".join(f"{_term(q, 2)}×{_term(k, 2)}" for q, k in pairs)
        lines.append(("match", f"q · k, {d} terms", f"{terms} + … = ", _n(total)))
        if sites.score == "biased":
            formula = "no √d; self-attention adds a bias by distance"
            lines.append(("score", formula, f"{_n(total)} + {_term(cell.bias)} = ", _n(cell.score)))
        else:
            scaled = f"{_n(total)} / {_n(1 / cell.scale)} = "
            lines.append(("scale", f"q · k / √{d}", scaled, _n(cell.score)))
    softmax = f"exp({_n(cell.score)} − {_term(cell.peak)}) / {_n(cell.softmax_sum)} = "
    weighted = f"{_n(cell.weight)} × {_vector(cell.value)} = {_vector(cell.weight * cell.value)}"
    lines += [
        (
            "softmax",
            "exp(score − max) / Σ exp(score − max)",
            softmax,
            _result(cell.weight, cell.softmax, 4),
        ),
        ("value", "weight × value", weighted, ""),
        ("output", _SWITCHED_OFF if is_off else _SUMMED, _vector(cell.output), ""),
    ]
    _show([*lines, _merged(pieces)] if pieces.size > 1 else lines)

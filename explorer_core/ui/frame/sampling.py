"""Sampling on the page: its controls in the strip that **Edit** opens, and **Draw again**."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from explorer_core.decoding.strategy import read_sampling
from explorer_core.errors import InputError
from explorer_core.models.model import Model
from explorer_core.text.words import changed, shortened
from explorer_core.trace import Sampling
from explorer_core.ui.markup import Html, marked, tag
from explorer_core.ui.state import results, view
from explorer_core.ui.state.links import FIRST_SEED
from explorer_core.ui.state.view import View
from explorer_core.ui.state.visitor import Handler
from explorer_core.ui.widgets import controls

DRAWS = 10
HOTTEST = 3.0  # on the slider
MOST_LETTERS = 300  # of one output in the list
_FIRST_DRAW = "first draw"  # in the visit: the seed that opens the list


def _whole(typed: str) -> int | None:
    if typed.strip().lower() in ("", "all"):
        return None
    try:
        return int(typed)
    except ValueError:
        raise InputError(f"“{typed[:20]}” is not a whole number.") from None


def _setting(name: str, read: Callable[[Any], Any]) -> Handler:
    def change(sent: list[Any]) -> None:
        settings = asdict(view.get().sampling or Sampling(seed=FIRST_SEED))
        try:
            view.change(sampling=read_sampling(**settings | {name: read(sent[1])}))
        except InputError as error:
            view.notify(f"The sampling is unchanged. {error}")

    return change


SETTINGS: dict[str, Handler] = {
    "temperature": _setting("temperature", float),
    "top_k": _setting("top_k", _whole),
    "top_p": _setting("top_p", lambda share: float(share) if float(share) < 1 else None),
    "seed": _setting("seed", _whole),
}


def controls_for(now: View) -> list[Html]:
    chosen = now.sampling or Sampling(temperature=0, seed=FIRST_SEED)
    warmth = chosen.temperature, 0, max(HOTTEST, chosen.temperature), 0.1
    top_k = controls.text(str(chosen.top_k or ""), "top_k", size=3, placeholder="all")
    fields = (
        controls.slider("Temperature (0 is greedy)", *warmth, data_send="temperature"),
        tag("label", "Top-k", top_k),
        controls.slider("Top-p", chosen.top_p or 1, 0.05, 1, 0.05, data_send="top_p"),
        tag("label", "Seed", controls.text(str(chosen.seed), "seed", size=5)),
    )
    return [tag("span", *fields, classes="sampling")]


def _seeded(now: View, seed: int) -> View:
    return replace(now, sampling=now.sampling and replace(now.sampling, seed=seed))


def _listed_seeds(now: View) -> range:
    """The seeds of the outputs that are listed for this view, which may be none."""
    first = view.visit().get(_FIRST_DRAW, -DRAWS)
    seeds = range(first, first + DRAWS)
    return seeds if now.sampling and now.sampling.seed in seeds else range(0)


def _draw_again(_: object) -> None:
    if sampling := (now := view.get()).sampling:
        first = _listed_seeds(now).stop or sampling.seed + 1
        view.change(sampling=replace(sampling, seed=first))
        view.visit()[_FIRST_DRAW] = first


def _stop(_: object) -> None:
    view.change(sampling=None)
    view.visit().pop(_FIRST_DRAW, None)


HANDLERS: dict[str, Handler] = {
    "draw": _draw_again,
    "greedy": _stop,
    "play": lambda seed: view.change(sampling=_seeded(view.get(), int(seed)).sampling),
}


def draws(model: Model, now: View) -> Html:
    """List ten outputs once **Draw again** is pressed, with what differs from greedy marked."""
    if not (now.sampling and (seeds := _listed_seeds(now))):
        return Html()
    plain = results.trace(model, now.untouched()).text.split()
    outputs, buttons = results.draws(model, _seeded(now, seeds.start), DRAWS), []
    for seed, output in zip(seeds, outputs, strict=True):
        words = shortened(output, MOST_LETTERS).split()
        label = marked(zip(words, changed(plain, words), strict=True), " ") or "(nothing)"
        state = controls.pressed(seed == now.sampling.seed)
        buttons.append(
            controls.button(label, send="play", value=seed, title=f"Seed {seed}", **state)
        )
    width = f"--least: {min(sorted(map(len, outputs))[DRAWS // 2] + 3, 70)}ch"
    return tag(
        "div",
        *buttons,
        classes="draws",
        data_roving=True,
        style=width,
        role="group",
        aria_label="Ten draws",
    )

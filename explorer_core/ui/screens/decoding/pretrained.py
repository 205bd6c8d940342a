"""What stands beside a pretrained model's output: T5's one point, or BART's words to damage."""

import streamlit as st

from explorer_core.tasks.pretrained import MASK
from explorer_core.ui import markup, widgets
from explorer_core.ui.state import view
from explorer_core.ui.state.run import Run

MOST_WORDS = 40


def show(run: Run) -> None:
    if run.task.instruction:
        markup.caption(
            "Text in, text out.",
            "Each example above is another task, yet there is one model and no task head. The "
            "opening words name the task, and even a verdict or a score is written as text.",
        )
    elif f" {MASK}" in run.model.tokenizer.id_of:
        _damage(run.trace.source.split())


def _damage(words: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        how = widgets.pick("Damage", {"mask": "Mask", "delete": "Delete"}, "damage")
        markup.caption(
            "", "a word by clicking it. BART fills a mask, but may not notice a deletion."
        )

    def damage(at: int | None) -> None:
        if at is not None:
            view.change(text=" ".join([*words[:at], *[MASK] * (how == "mask"), *words[at + 1 :]]))

    st.pills(
        "Words",
        range(min(len(words), MOST_WORDS)),
        format_func=lambda at: markup.literal(words[at], 20) + "\u200b" * at,  # labels must differ
        label_visibility="collapsed",
        wrap=False,
        **widgets.bound(f"words {hash(tuple(words))}", None, damage),
    )

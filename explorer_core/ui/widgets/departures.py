"""Each model's translation of a long input, beside its translation clause by clause."""

from explorer_core.errors import InputError
from explorer_core.ui import markup
from explorer_core.ui.markup import tag
from explorer_core.ui.state import library, results
from explorer_core.ui.state.run import Run


def departures(run: Run, parts: tuple[str, ...], stacked: bool = False) -> None:
    try:
        found = [results.departure(model, parts, run.view.beam) for model in run.family]
    except InputError as error:
        markup.notices([str(error)])
        return
    drawn = (
        markup.card(
            library.title(model),
            model.network.colour,
            tag("p", markup.marked(departure.whole, " ")),
            tag(
                "p",
                tag("b", "Clause by clause: "),
                markup.marked(departure.by_clause, " ", "u"),
                classes="aside",
            ),
            note=f"keeps {departure.kept:.0%} of its clause-by-clause words",
        )
        for model, departure in zip(run.family, found, strict=True)
    )
    markup.card_row(drawn, "stacked" * stacked)
    markup.caption(
        "",
        "Highlighted words depart from the same model's translation of one clause at a time; "
        "underlined ones were lost.",
    )

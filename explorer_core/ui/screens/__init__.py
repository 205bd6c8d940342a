"""The pages. Each folder declares one, and each of its files a tab."""

from explorer_core.ui.screens import (
    attention,
    context,
    decoding,
    families,
    gates,
    homework,
    lab,
    lesson,
    models,
    search,
    trace,
)
from explorer_core.ui.state.site import Site
from explorer_core.ui.widgets.glosses import GLOSSES

SITE = Site(
    menus={
        "": (lesson.PAGE, decoding.PAGE, gates.PAGE, context.PAGE, attention.PAGE),
        "Go further": (
            trace.PAGE,
            homework.PAGE,
            search.PAGE,
            families.PAGE,
            lab.PAGE,
            models.PAGE,
        ),
    },
    home=decoding.PAGE,
    settings=(GLOSSES,),
)

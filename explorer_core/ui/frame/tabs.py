"""A page's row of tabs, and the open one below it. The others are not computed."""

from functools import partial

import streamlit as st

from explorer_core.ui.markup import tag
from explorer_core.ui.state import actions, view
from explorer_core.ui.state.site import Page
from explorer_core.ui.state.visitor import current
from explorer_core.ui.widgets import controls
from explorer_core.ui.widgets.row import row


def show(page: Page) -> None:
    opened = current().tab
    if len(page.tabs) == 1:
        opened.draw()
        return
    buttons = (
        controls.button(
            tab.title,
            send="tab",
            value=tab.name,
            role="tab",
            aria_selected=str(tab is opened).lower(),
            tabindex=0 if tab is opened else -1,
        )
        for tab in page.tabs
    )
    with row("tabs", "tabs") as line:
        tablist = tag("div", *buttons, role="tablist", aria_label=page.title)
        line.add(tablist, tab=partial(view.act, actions.open_tab, page.name))
        if opened.mode:
            line.pick("What to show", opened.mode)
    with st.container(key=f"tab-{page.name}-{opened.name}"):
        opened.draw()

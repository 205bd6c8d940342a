"""A visitor without a browser: it speaks Streamlit's own protocol over the websocket."""

import hashlib
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol


def _content(element: Any) -> bytes:
    """What the models decided of an element, without the ids that differ from server to server."""
    kind = element.WhichOneof("type")
    if kind == "bidi_component":
        return json.dumps(json.loads(element.bidi_component.json) | {"id": 0, "query": 0}).encode()
    if kind == "vega_lite_chart":
        return element.vega_lite_chart.spec.encode()
    return {"html": element.html.body, "plotly_chart": element.plotly_chart.spec}.get(
        kind, ""
    ).encode()


class Client:
    def __init__(self, socket: ClientConnection, link: dict[str, str]) -> None:
        self.socket, self.query, self.page = socket, urlencode(link), ""
        self.pages: dict[str, str] = {}  # path -> Streamlit's name for it
        self.input = ""

    async def ask(self, page: str, text: str | None = None) -> str:
        """Open ``page``, or type ``text`` into it. Gives a digest of the finished page."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.page_script_hash = page, self.pages.get(page, "")
        state.query_string = self.query if page == self.page or not self.pages else ""
        if text is not None:
            state.widget_states.widgets.add(id=self.input, string_value=text)
        self.page = page
        await self.socket.send(message.SerializeToString())
        elements = {}
        while (reply := ForwardMsg.FromString(await self.socket.recv(False))).WhichOneof(
            "type"
        ) != "script_finished":
            if reply.HasField("navigation"):
                self.pages = {
                    one.url_pathname: one.page_script_hash for one in reply.navigation.app_pages
                }
            elif reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif reply.delta.HasField("new_element"):
                elements[tuple(reply.metadata.delta_path)] = reply.delta.new_element
        for element in elements.values():
            if element.HasField("exception") or 'class="problem"' in element.html.body:
                raise RuntimeError(f"/{page}: {element.exception.message or element.html.body}")
            if element.text_input.label == "Input":
                self.input = element.text_input.id
        if text is not None and urlencode({"text": text}) not in self.query:
            raise RuntimeError(f"/{page} did not take up the input")
        return hashlib.sha256(
            b"".join(_content(elements[at]) for at in sorted(elements))
        ).hexdigest()


@asynccontextmanager
async def connected(address: str, page: str = "", **link: str) -> AsyncIterator[Client]:
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    settings: dict[str, Any] = {
        "max_size": None,
        "ping_interval": None,
        "compression": None,
        "proxy": None,
    }
    async with connect(url, subprotocols=[Subprotocol("streamlit")], **settings) as socket:
        client = Client(socket, link)
        await client.ask(page)
        yield client

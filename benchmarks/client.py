"""A visitor without a browser: it speaks Streamlit's own protocol over the websocket."""

import hashlib
import json
import re
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

RUNS_CACHED = 2  # as a browser keeps large messages, which the server then need not send again
_PROBLEM = re.compile(r'class=\\*"problem\\*".{0,300}')
_NUMBER = re.compile(r"[-−+<>]?\d[\d.]*(e-?\d+)?")
_NOT_WORDS = {"id", "sender", "session", "bytes", "bdata"}


def _words(value: Any) -> Iterator[str]:
    """Outputs, tokens, candidates, labels and notices. A batch may change a number's last digit."""
    if isinstance(value, str):
        yield _NUMBER.sub("", value)
    elif isinstance(value, dict):
        yield from _words([part for key, part in value.items() if key not in _NOT_WORDS])
    elif isinstance(value, list):
        for part in value:
            if not isinstance(part, int | float):
                yield from _words(part)


def _content(element: Any) -> Any:
    if element.HasField("bidi_component"):
        return "" if element.bidi_component.id.endswith("-log") else _data(element.bidi_component)
    return element.html.body


def _data(component: Any) -> Any:
    return json.loads(json.loads(component.json)["text"])


def wording(elements: list[Any]) -> str:
    """A digest of all that a page says."""
    return hashlib.sha256("\n".join(_words(list(map(_content, elements)))).encode()).hexdigest()


def _fault(element: Any) -> str:
    if element.HasField("exception"):
        return f"{element.exception.type}: {element.exception.message}"
    for html in (element.html.body, element.bidi_component.json):
        if found := _PROBLEM.search(html):
            return found[0]
    return ""


class Client:
    def __init__(self, socket: ClientConnection, link: dict[str, str]) -> None:
        self.socket, self.query, self.page = socket, urlencode(link), ""
        self.pages: dict[str, str] = {}  # path -> Streamlit's name for it
        self.elements: list[Any] = []  # of the page as it stands
        self.actions = 0
        self._cached: deque[dict[str, Any]] = deque(maxlen=RUNS_CACHED)

    async def ask(self, page: str, text: str | None = None) -> None:
        """Open ``page``, or type ``text`` into it, and wait until it is drawn without a fault."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.page_script_hash = page, self.pages.get(page, "")
        state.query_string = self.query if page == self.page or not self.pages else ""
        cached = {name: delta for run in self._cached for name, delta in run.items()}
        state.cached_message_hashes.extend(cached)
        if text is not None:
            state.widget_states.widgets.add(**self.typing(text))
        self.page = page
        await self.socket.send(message.SerializeToString())
        await self._receive(cached)
        for element in self.elements:
            if fault := _fault(element):
                raise RuntimeError(f"/{page}: {fault}")
        if text is not None and urlencode({"text": text}) not in self.link():
            raise RuntimeError(f"/{page} did not take up the input")

    async def _receive(self, cached: dict[str, Any]) -> None:
        elements, keep = {}, {}
        while not (reply := ForwardMsg.FromString(await self.socket.recv(False))).HasField(
            "script_finished"
        ):
            delta = cached[reply.ref_hash] if reply.ref_hash else reply.delta
            if reply.ref_hash or reply.metadata.cacheable:
                keep[reply.ref_hash or reply.hash] = delta
            if reply.HasField("navigation"):
                pages = reply.navigation.app_pages
                self.pages = {one.url_pathname: one.page_script_hash for one in pages}
            elif reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif delta.HasField("new_element"):
                elements[tuple(reply.metadata.delta_path)] = delta.new_element
        self.elements = [elements[at] for at in sorted(elements)]
        self._cached.append(keep)

    def _component(self, key: str) -> Any:
        parts = (element.bidi_component for element in self.elements)
        return next(part for part in parts if part.id.endswith(f"-{key}"))

    def typing(self, text: str) -> dict[str, str]:
        """The widget's state that ``ui/glue/web/log.js`` would send."""
        self.actions += 1
        log, sender = self._component("log"), json.loads(self._component("bar").json)["sender"]
        action = sender | {"number": self.actions, "event": "text", "value": ["", text]}
        state = {"log": {"session": json.loads(log.json), "actions": [action]}}
        return {"id": log.id, "json_value": json.dumps(state)}

    def link(self) -> str:
        return _data(self._component("address"))["query"]


@asynccontextmanager
async def connected(address: str, page: str = "", /, **link: str) -> AsyncIterator[Client]:
    url = f"{address.replace('http', 'ws')}/_stcore/stream"
    settings: dict[str, Any] = {
        "max_size": None,
        "ping_interval": None,
        "open_timeout": None,
        "proxy": None,
    }
    async with connect(url, subprotocols=[Subprotocol("streamlit")], **settings) as socket:
        client = Client(socket, link)
        await client.ask(page)
        yield client

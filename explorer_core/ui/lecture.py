"""The routes of a lecture: the presenter's screen, and the phones' ballot.

Neither is a Streamlit page, so a phone costs the server no session.
"""

import json
import secrets
import sqlite3
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from explorer_core.course import pages, shelf, votes
from explorer_core.course.lesson import Lesson, Picture, Scene
from explorer_core.course.reader import MOST_OPTIONS
from explorer_core.errors import InputError, expect, for_visitors
from explorer_core.figures import scripts
from explorer_core.figures.figure import csv_text
from explorer_core.ui.frame import room
from explorer_core.ui.screens import SITE
from explorer_core.ui.screens.lesson import scenes
from explorer_core.ui.state import hosting

VOTER = "seq2seq_voter"
A_YEAR = 365 * 24 * 3600
MOST_BYTES = 100_000  # of a request
_NOT_THE_HOST = "Only the host presents. Open the host's link, which the server's terminal prints."
_FRESH = {"Cache-Control": "no-store"}
Sent = dict[str, Any]


def draw(picture: Picture) -> Scene:
    return scenes.draw(SITE, picture)


@cache
def _votes() -> votes.Votes:
    try:
        return votes.Votes(votes.default_path())
    except (OSError, sqlite3.Error):
        advice = f"Set {votes.VOTES_VARIABLE} to a file that the server may write."
        raise InputError(f"Votes cannot be stored. {advice}") from None


async def _sent(request: Request) -> Sent:
    """Read a posted object. Another site's page cannot post this type without asking first."""
    if request.method != "POST":
        return {}
    if request.headers.get("Content-Type") != "application/json":
        raise InputError("Send JSON.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BYTES:
            raise InputError("That is too long.")
    try:
        return expect(json.loads(body), dict, "Send an object")
    except (ValueError, RecursionError):
        raise InputError("Send a JSON object.") from None


def _route(path: str, answer: Callable[[Request, Sent], Response], for_all: bool = False) -> Route:
    async def serve(request: Request) -> Response:
        if not (for_all or hosting.is_host(request)):
            return PlainTextResponse(_NOT_THE_HOST, 403)
        try:
            response = await run_in_threadpool(answer, request, await _sent(request))
        except InputError as error:
            response = PlainTextResponse(for_visitors(error), 400)
        response.headers.update(_FRESH)
        return response

    # Beside the pages, wherever a host has put them.
    return Route(f"/{{folder:path}}{path}", serve, methods=["GET", "POST"])


def _edition(lesson: Lesson) -> str:
    return f"{zlib.crc32(repr(lesson).encode()):x}"


def _presented(sent: Sent) -> Lesson:
    for lesson in shelf.offered()[0]:
        if (lesson.name, _edition(lesson)) == (sent.get("lesson"), sent.get("edition")):
            return lesson
    raise InputError("The lesson's file has changed. Reload this page.")


def _present(request: Request, _: Sent) -> Response:
    lessons, problems = shelf.offered()
    name = request.query_params.get("lesson", lessons[0].name)
    if not (place := shelf.places(lessons).get(name)):
        named = ", ".join(lesson.name for lesson in lessons)
        raise InputError(" ".join([f"There is no lesson “{name[:40]}”. Try: {named}.", *problems]))
    lesson, step = place
    return HTMLResponse(
        pages.presenter(lesson, step if name == step.name else None, _edition(lesson))
    )


def _scene(_: Request, sent: Sent) -> Response:
    pictures = pages.pictures(_presented(sent))
    if expect(sent.get("scene"), int, "A scene is a number") not in range(len(pictures)):
        raise InputError("The lesson has no such scene.")
    picture, text = pictures[sent["scene"]], expect(sent.get("text", ""), str, "An input is text")
    data = pages.scene_data(draw(picture.reading(text) if text else picture))
    return Response(json.dumps(data), media_type="application/json")


def _script(request: Request, _: Sent) -> Response:
    if (name := request.path_params["name"]) not in scripts.FILES:
        raise InputError("There is no such figure.")
    return Response(pages.figure_script(name), media_type="text/javascript")


def _join(request: Request, _: Sent) -> Response:
    if not (addresses := hosting.addresses_to_share(request.query_params.get("at", ""), "present")):
        return JSONResponse(None)
    address = f"{addresses[0]}/vote"
    return JSONResponse({"address": address, "code": room.qr_code(address)})


def _poll(_: Request, sent: Sent) -> Response:
    """Give the tally of the presenter's question. With "announce", put it on the phones first."""
    step = next((one for one in _presented(sent).steps if one.name == sent.get("step")), None)
    if not (step and step.options):
        _votes().hide()
        return JSONResponse(None)
    poll = votes.poll_id(str(sent.get("lecture")), step)
    if sent.get("announce"):
        _votes().show(poll, step, reveal=bool(sent.get("reveal")))
    return JSONResponse(vars(_votes().tally(poll)))


def _csv(_request: Request, _: Sent) -> Response:
    if not (records := list(_votes().records())):
        raise InputError("Nobody has voted yet.")
    headers = {"Content-Disposition": 'attachment; filename="votes.csv"'}
    return Response(csv_text(records, "").encode("utf-8-sig"), 200, headers, "text/csv")


def _question(_request: Request, _: Sent) -> Response:
    """Name the poll that phones show, if any. A server with no lecture makes no file of votes."""
    ballot = _votes().ballot("") if votes.default_path().exists() else None
    return JSONResponse(ballot and ballot["poll"])


def _vote_page(request: Request, _: Sent) -> Response:
    response = HTMLResponse(pages.ballot())
    voter = request.cookies.get(VOTER) or secrets.token_hex(16)
    response.set_cookie(VOTER, voter, A_YEAR, httponly=True, samesite="lax")
    return response


def _ballot(request: Request, sent: Sent) -> Response:
    """Give what the phone shows, after casting its vote if it sent one."""
    if not (voter := request.cookies.get(VOTER)):
        raise InputError("Voting needs a cookie. Allow cookies for this site, and reload.")
    if sent:
        poll, option = sent.get("poll"), sent.get("option", -1)
        if not (isinstance(poll, str) and poll.isascii() and option in range(MOST_OPTIONS)):
            raise InputError("That is no vote.")
        _votes().vote(poll, voter, int(option))
    return JSONResponse(_votes().ballot(voter))


ROUTES = [
    _route("present", _present),
    _route("lecture-scene", _scene),
    _route("lecture-script-{name}.js", _script),
    _route("lecture-join", _join),
    _route("lecture-poll", _poll),
    _route("lecture-votes.csv", _csv),
    _route("vote", _vote_page, for_all=True),
    _route("lecture-question", _question, for_all=True),
    _route("lecture-ballot", _ballot, for_all=True),
]

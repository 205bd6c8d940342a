"""The class's votes, in SQLite, so that replicas share them and a restart loses none.

A poll is one asking of a question. A vote holds neither a time nor a browser's id, only a hash of
that id with the poll, so that nobody can tell which votes came from one phone.
"""

import hashlib
import json
import os
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from html import unescape
from pathlib import Path
from string import ascii_uppercase
from time import time
from typing import Any

from filelock import FileLock

from explorer_core.course.lesson import Step
from explorer_core.errors import InputError

VOTES_VARIABLE = "SEQ2SEQ_EXPLORER_VOTES"
FORMAT_VERSION = 1
LONGEST_SHOWN = 3 * 3600  # seconds, after which phones drop a question that was left on screen
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS polls (
    id TEXT PRIMARY KEY, asked REAL, step TEXT, question TEXT, options TEXT, revealed INTEGER);
CREATE TABLE IF NOT EXISTS votes (
    poll TEXT, voter TEXT, option INTEGER, PRIMARY KEY (poll, voter)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS shown (one INTEGER PRIMARY KEY, poll TEXT, since REAL);
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class Tally:
    counts: list[int]
    revealed: bool


def default_path() -> Path:
    usual = os.path.expanduser("~/.seq2seq-explorer/votes.sqlite")  # which works with no home too
    return Path(os.environ.get(VOTES_VARIABLE) or usual)


def poll_id(lecture: str, step: Step) -> str:
    """Name a poll. A question that has been rewritten is a new one."""
    asked = [lecture, step.name, step.question, [option.text for option in step.options]]
    return _hashed(*asked)


def _hashed(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def _as_text(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))


class Votes:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, timeout=20, check_same_thread=False)
        with FileLock(f"{path}.lock"):  # the switch to WAL does not wait for another replica
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{path.name} was written by a later release.")
            self._database.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database

    def show(self, poll: str, step: Step, reveal: bool = False) -> None:
        """Put a question on the phones. Once revealed it stays closed, unless nobody had voted."""
        options = json.dumps([[option.text, option.right] for option in step.options])
        with self._transaction() as database:
            database.execute(
                "INSERT INTO polls VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " options = excluded.options, revealed = excluded.revealed"
                " OR (revealed AND EXISTS (SELECT 1 FROM votes WHERE poll = excluded.id))",
                (poll, time(), step.name, step.question, options, reveal),
            )
            database.execute("REPLACE INTO shown VALUES (1, ?, ?)", (poll, time()))

    def hide(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM shown")

    def vote(self, poll: str, browser: str, option: int) -> bool:
        """Cast or change a browser's vote. Gives whether it counted."""
        with self._transaction() as database:
            cast = database.execute(
                "REPLACE INTO votes SELECT id, :voter, :option FROM polls, shown"
                " WHERE id = :poll AND shown.poll = id AND NOT revealed"
                " AND :option BETWEEN 0 AND json_array_length(options) - 1",
                {"poll": poll, "voter": _hashed(poll, browser), "option": option},
            )
            return cast.rowcount > 0

    def ballot(self, browser: str) -> dict[str, Any] | None:
        """Give what a phone shows. It does not learn the right options before the reveal."""
        with self._transaction() as database:
            shown = database.execute(
                "SELECT id, question, options, revealed FROM polls, shown"
                " WHERE id = poll AND since > ?",
                (time() - LONGEST_SHOWN,),
            ).fetchone()
            if not shown:
                return None
            poll, question, options, revealed = shown
            own = database.execute(
                "SELECT option FROM votes WHERE poll = ? AND voter = ?",
                (poll, _hashed(poll, browser)),
            ).fetchone()
        texts, right = zip(*json.loads(options), strict=True)
        asked = {"poll": poll, "question": question, "options": texts}
        return asked | {"vote": own[0] if own else None, "right": right if revealed else None}

    def tally(self, poll: str) -> Tally:
        with self._transaction() as database:
            size, revealed = database.execute(
                "SELECT json_array_length(options), revealed FROM polls WHERE id = ?", (poll,)
            ).fetchone() or (0, False)
            query = "SELECT option, count(*) FROM votes WHERE poll = ? GROUP BY option"
            counts = dict(database.execute(query, (poll,)))
        return Tally([counts.get(option, 0) for option in range(size)], bool(revealed))

    def records(self) -> Iterator[dict[str, object]]:
        """Give a record for each option of every poll that had a vote, oldest first."""
        with self._transaction() as database:
            polls = database.execute(
                "SELECT id, asked, step, question, options FROM polls"
                " WHERE id IN (SELECT poll FROM votes) ORDER BY asked"
            ).fetchall()
        for poll, asked, step, question, options in polls:
            when = datetime.fromtimestamp(asked).isoformat(" ", "seconds")
            about = {"asked": when, "step": step, "question": _as_text(question)}
            each = zip(ascii_uppercase, json.loads(options), self.tally(poll).counts, strict=False)
            for letter, (text, right), count in each:
                answer = {"letter": letter, "option": _as_text(text), "right": int(right)}
                yield about | answer | {"votes": count}

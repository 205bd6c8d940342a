"""Many visitors at once, as the benchmarks script them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.client import connected


def finish(coroutine):
    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(asyncio.run, coroutine).result()


def test_a_digest_follows_the_page_and_not_the_visitor(server):
    async def digests(*texts):
        moves, found = [*(("", text) for text in texts), ("gates", None), ("gates", "2 May")], []
        async with connected(server, model="date-gru") as client:
            for page, text in moves:
                await client.ask(page, text)
                found.append(client.digest())
        return found

    first = finish(digests("4 July 1776", "1 May 2000"))
    assert len(set(first)) == 4
    assert finish(digests("1 May 2000")) == first[1:]
    with pytest.raises(RuntimeError, match="Type something"):
        finish(digests(" "))

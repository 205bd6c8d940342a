"""Many visitors at once, as the benchmarks script them."""

import asyncio
import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
import streamlit
from playwright.sync_api import expect
from relay import Relay

from benchmarks.client import connected, wording
from benchmarks.measuring import PAGES
from benchmarks.serving import FLAGS, find_chromium, serving
from explorer_core.catalog.hub import store


def finish(coroutine):
    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(asyncio.run, coroutine).result()


def test_a_digest_follows_the_page_and_not_the_visitor(server):
    async def digests(*texts):
        moves, found = [*(("", text) for text in texts), ("gates", None), ("gates", "2 May")], []
        async with connected(server, model="date-gru") as client:
            for page, text in moves:
                await client.ask(page, text)
                found.append(wording(client.elements))
        return found

    first = finish(digests("4 July 1776", "1 May 2000"))
    assert len(set(first)) == 4
    assert finish(digests("1 May 2000")) == first[1:]
    with pytest.raises(RuntimeError, match="Type something"):
        finish(digests(" "))


def test_a_crowd_on_every_page_of_a_cold_server_meets_no_fault(cold_server):
    async def visit(page, model):
        async with connected(cold_server, page, model=model):
            pass

    async def crowd():
        models = "date-gru", "en-fr-transformer"
        await asyncio.gather(*(visit(page, model) for page in PAGES for model in models))

    finish(crowd())


def test_streamlits_scripts_come_compressed_and_unchanged(server):
    page = urlopen(server).read().decode()
    address = f"{server}/{re.search(r'static/js/index[^.]*[.][^.]*[.]js', page)[0]}"
    plain = urlopen(address).read()
    packed = urlopen(Request(address, headers={"Accept-Encoding": "gzip"})).read()
    assert (
        plain
        == (Path(streamlit.__file__).parent / "static" / address[len(server) + 1 :]).read_bytes()
    )
    assert gzip.decompress(packed) == plain
    assert len(packed) < len(plain) / 2
    with pytest.raises(HTTPError, match="404"):
        urlopen(f"{server}/static/js/absent.js")


def test_a_public_server_neither_downloads_nor_trains_and_shows_its_code(visit, tmp_path):
    with serving("--public", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)) as server:
        user = visit(server.address)
        for path, link, said in (
            ("", {"model": store.T5}, "downloads nothing"),
            ("families", {}, "downloads nothing"),
            ("lab", {"tab": "train"}, "trains nothing"),
        ):
            page = user.open(path, **link)
            expect(page.get_by_text(said)).to_be_visible()
            expect(
                page.get_by_role("button", name=re.compile(r"^(Download \(|Train$)"))
            ).to_have_count(0)
        expect(page.locator(".room")).to_have_count(0)

        # Chromium stands in for a proxy: a public name that leads to this server.
        flag = "--host-resolver-rules=MAP explorer.test 127.0.0.1"
        address = server.address.replace("localhost", "explorer.test")
        with closing(
            user.context.browser.browser_type.launch(
                executable_path=find_chromium(), args=[*FLAGS, flag, "--no-proxy-server"]
            )
        ) as other:
            page = other.new_page()
            page.goto(f"{address}/gates")
            page.get_by_role("button", name="QR code").click()
            expect(page.locator("#room p")).to_have_text(address)
            expect(page.get_by_alt_text(f"A QR code for {address}")).to_be_visible()
            page.keyboard.press("Escape")
            expect(page.locator("#room")).to_be_hidden()


def test_in_a_room_only_the_holder_of_the_hosts_link_may_download(visit, tmp_path):
    quiet = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "HOME": str(tmp_path)}
    with serving(**quiet) as server, Relay(server.address, proxy=True) as nginx:
        key = (tmp_path / ".seq2seq-explorer" / "host-key").read_text()
        alone, student, host = visit(server.address), visit(nginx.address), visit(nginx.address)
        assert student.page.goto(f"{nginx.address}/as-host-{key[::-1]}").status == 403
        host.page.goto(f"{nginx.address}/as-host-{key}")
        assert key not in host.page.url
        for user in (alone, student, host):
            page = user.open(model=store.T5)
            said = "only its host can download" if user is student else "is downloaded once"
            expect(page.get_by_text(said)).to_be_visible()
            page = user.open("models")
            expect(page.get_by_label("Add a model")).to_have_count(int(user is not student))

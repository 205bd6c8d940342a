"""Every link between the manual's pages leads to a file, and to a heading that it has."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)


def attributes(page, names):
    return re.findall(rf'<\w+ (?:{names})="([^"]+)"', MARKDOWN.render(page.read_text("utf-8")))


def leads_somewhere(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / address.path if address.path else page
    if not target.exists():
        return False
    return not address.fragment or address.fragment in attributes(target, "id")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_dead(page):
    links = attributes(page, "href|src")
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_a_missing_file_or_heading_counts_as_dead():
    readme = ROOT / "README.md"
    assert "docs/install.md#with-pip" in attributes(readme, "href")
    assert not leads_somewhere(readme, "docs/install.md#with-pipx")
    assert not leads_somewhere(readme, "docs/installing.md")

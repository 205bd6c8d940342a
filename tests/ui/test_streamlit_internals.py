"""All that we assume of Streamlit beyond its documented interface. Each case fails by its name."""

import re
import tomllib
from functools import cache
from pathlib import Path

import pytest
import streamlit
from streamlit import config

from explorer_core.catalog.loading import ROOT

PACKAGE = ROOT / "explorer_core"
GLUE = PACKAGE / "ui" / "glue"
STATIC = Path(streamlit.__file__).parent / "static"
SELECTOR = re.compile(r"data-testid\^?=\"?(st\w+)")
OPTIONS = [
    f"{section}.{name}"
    for section, options in tomllib.loads((ROOT / ".streamlit/config.toml").read_text()).items()
    for name, value in options.items()
    if not isinstance(value, dict)
]


def selectors(folder):
    files = (path for path in folder.rglob("*") if path.suffix in (".py", ".js", ".css"))
    return {(path, id_) for path in files for id_ in SELECTOR.findall(path.read_text("utf-8"))}


@cache
def front_end():
    return "".join(path.read_text("utf-8") for path in STATIC.glob("static/js/*.js"))


def test_only_the_glue_names_streamlits_elements():
    assert selectors(PACKAGE) == selectors(GLUE)


@pytest.mark.parametrize(
    "name",
    [
        *sorted({id_ for _, id_ in selectors(GLUE)}),
        *("data-test-connection-state", "CONNECTED", "data-test-script-state", "notRunning"),
    ],
)
def test_the_front_end_has_the_name(name):
    assert re.search(f"[`\"']{name}[`\"']", front_end())


@pytest.mark.parametrize("call", ["history.pushState(", "addEventListener(`popstate`"])
def test_the_front_end_navigates_by_the_call_that_we_replace_or_trigger(call):
    assert call in front_end()


@pytest.mark.parametrize("option", OPTIONS)
def test_the_option_exists(option):
    assert option in config._config_options_template


@pytest.mark.parametrize("kind", ["js", "css"])
def test_the_static_files_lie_where_we_serve_them_from(kind):
    asked = re.findall(rf"\./(static/{kind}/[^\"]+)", (STATIC / "index.html").read_text("utf-8"))
    assert asked and all((STATIC / path).is_file() for path in asked)


def test_only_the_tested_minor_release_is_allowed():
    major, minor = map(int, streamlit.__version__.split(".")[:2])
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"streamlit>={major}.{minor},<{major}.{minor + 1}" in needs

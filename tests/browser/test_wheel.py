"""The wheel that ``WHEEL`` names, installed away from the checkout."""

import os
import subprocess
import sysconfig
import venv

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serving


@pytest.mark.skipif("WHEEL" not in os.environ, reason="set WHEEL to a built wheel, as .ci/run does")
def test_the_wheel_has_the_pages_the_theme_the_player_and_the_weights(visit, tmp_path, monkeypatch):
    venv.create(tmp_path / "env")
    python = str(tmp_path / "env" / "bin" / "python")
    # It borrows our dependencies, but not the .pth files among them that lead to the checkout.
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = [python, "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed"]
    subprocess.run([*install, os.environ["WHEEL"]], check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    where = subprocess.check_output(
        [python, "-c", "import explorer_core as x; print(x.__file__)"], text=True
    )
    assert where.startswith(str(packages))
    command = [
        tmp_path / "env" / "bin" / "seq2seq-explorer",
        "translate",
        "en-fr-gru",
        "The house is blue.",
    ]
    assert subprocess.check_output(command, text=True) == "La maison est bleue.\n"
    with serving(python=python) as server:
        user = visit(server.address)
        page = user.open()
        expect(page.locator(".head")).to_have_count(8)
        expect(page.locator(".notice")).to_have_count(0)
        user.go("Start here")
        onwards = page.get_by_role("button", name="Next", exact=True)
        expect(onwards).to_have_css("background-color", "rgb(67, 56, 202)")

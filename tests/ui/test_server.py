"""What a server settles before its first visitor."""

import ast
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import explorer_core
from explorer_core.limits import PUBLIC_VARIABLE
from explorer_core.ui import server
from explorer_core.ui.state import hosting

PACKAGE = Path(explorer_core.__file__).parent
# No visitor's thread runs these.
COMMANDS_ONLY = ("cli/", "training/sentences/", "training/measures.py")
BEFORE_VISITORS = {"ui/server.py", "trace.py"}
PEEKED_AT = "numpy", "pandas", "pyarrow", "PIL.Image", "plotly.graph_objs._heatmap", "altair"


def unguarded_imports(node, in_function=False):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.With) and "SLOW_IMPORT" in ast.unparse(child.items[0]):
            continue
        if in_function and isinstance(child, ast.Import | ast.ImportFrom):
            yield ast.unparse(child)
        yield from unguarded_imports(child, in_function or isinstance(child, ast.FunctionDef))


def test_an_import_that_a_visitor_can_cause_holds_the_lock():
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    found = [
        (name, line)
        for name, path in files.items()
        if not name.startswith(COMMANDS_ONLY) and name not in BEFORE_VISITORS
        for line in unguarded_imports(ast.parse(path.read_text("utf-8")))
    ]
    assert found == []


def test_screens_and_what_charts_peek_at_are_imported_before_any_visitor():
    code = "import sys; from explorer_core.ui import server; server.prepare(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    screens = (PACKAGE / "ui" / "screens").glob("*/[!_]*.py")
    wanted = {f"explorer_core.ui.screens.{path.parent.name}.{path.stem}" for path in screens}
    assert {*wanted, *PEEKED_AT} <= set(imported)


@pytest.mark.parametrize(
    ("ceiling", "raised", "warning"),
    [(-1, 10_240, ""), (4096, 4096, ""), (256, 256, "60 visitors")],
)
def test_a_macs_256_open_files_are_raised_or_named(monkeypatch, ceiling, raised, warning):
    resource, limits = pytest.importorskip("resource"), [(256, ceiling)]
    monkeypatch.setattr(resource, "RLIM_INFINITY", -1)
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, new: limits.append(new))
    said = "".join(server.allow_many_visitors())
    assert limits[-1] == (raised, ceiling)
    assert warning in said if warning else not said


@pytest.fixture
def listening(monkeypatch):
    hosts = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "en0": "192.0.2.7", "en1": "192.0.2.8"}
    states = {name: SimpleNamespace(isup=name != "en1") for name in hosts}
    found = {name: [SimpleNamespace(family=socket.AF_INET, address=hosts[name])] for name in hosts}
    options = {"server.port": 8600, "server.baseUrlPath": ""}
    monkeypatch.setattr(hosting.psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(hosting.psutil, "net_if_addrs", lambda: found)
    monkeypatch.setattr(hosting.st, "get_option", options.get)
    hosting._network_hosts.cache_clear()
    return lambda address: options.update({"server.address": address})


@pytest.mark.parametrize(
    ("address", "visited", "shared"),
    [
        ("localhost", "http://localhost:8600/gates", []),
        ("127.0.0.1", "http://127.0.0.1:8080/gates", []),
        ("0.0.0.0", "http://localhost:8600/", ["http://192.0.2.7:8600", "http://172.17.0.1:8600"]),
        ("127.0.0.1", "http://192.0.2.7:8080/gates", ["http://192.0.2.7:8080"]),
        ("0.0.0.0", "https://gates.example/app/gates", ["https://gates.example/app"]),
    ],
)
def test_the_address_to_share(listening, address, visited, shared):
    listening(address)
    assert hosting.addresses_to_share(visited, "gates") == shared


@pytest.mark.parametrize(
    ("address", "headers", "alone"),
    [
        ("localhost", {"Host": "localhost:8600"}, True),
        ("127.0.0.1", {"Host": "[::1]:8600"}, True),
        ("0.0.0.0", {"Host": "localhost:8600"}, False),
        ("127.0.0.1", {"Host": "192.0.2.7:8080"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.9"}, False),
    ],
)
def test_once_others_can_reach_it_the_host_is_who_has_the_key(
    listening, monkeypatch, address, headers, alone
):
    listening(address)
    monkeypatch.setattr(hosting.host_key, "_key", lambda: "secret")
    for cookie in ("", "wrong", "é", "secret"):
        context = SimpleNamespace(headers=headers, cookies={hosting.host_key.COOKIE: cookie})
        monkeypatch.setattr(hosting.st, "context", context)
        assert hosting.is_host() == (alone or cookie == "secret")


def test_windows_virtual_adapters_come_after_the_real_one(listening, monkeypatch):
    adapters = {
        "VMware Network Adapter VMnet8": ("192.168.5.1", "00-50-56-C0-00-08"),
        "VirtualBox Host-Only Network": ("192.168.57.1", "08-00-27-00-11-22"),
        "Ethernet 2": ("192.168.56.1", "0A-00-27-00-00-0C"),
        "vEthernet (WSL)": ("172.20.0.1", "00-15-5D-01-02-03"),
        "Wi-Fi": ("192.0.2.7", "3C-22-FB-01-02-03"),
    }
    found = {
        name: [SimpleNamespace(family=f, address=a) for f, a in ((socket.AF_INET, ip), (-1, mac))]
        for name, (ip, mac) in adapters.items()
    }
    states = dict.fromkeys(adapters, SimpleNamespace(isup=True))
    monkeypatch.setattr(hosting.psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(hosting.psutil, "net_if_addrs", lambda: found)
    listening("0.0.0.0")
    assert hosting.room_addresses()[0] == "http://192.0.2.7:8600"


def test_a_public_server_keeps_its_inner_addresses_to_itself(listening, monkeypatch):
    listening("0.0.0.0")
    monkeypatch.setenv(PUBLIC_VARIABLE, "1")
    assert hosting.addresses_to_share("http://localhost:8600/", "gates") == []

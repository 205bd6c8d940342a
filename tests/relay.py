"""A loopback relay before a test's server, which a test can cut, or lead to another server."""

import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class _Connection(BaseRequestHandler):
    def handle(self):
        self.server.connections.append(self.request)
        if self.server.target:
            port = urlsplit(self.server.target).port
            with socket.create_connection(("localhost", port)) as onward:
                if self.server.proxy:  # of a connection's first request, as a websocket's is
                    line, _, rest = self.request.recv(65536).partition(b"\r\n")
                    onward.sendall(line + b"\r\nX-Forwarded-For: 192.0.2.9\r\n" + rest)
                threading.Thread(target=_copy, args=(onward, self.request), daemon=True).start()
                _copy(self.request, onward)


class Relay(ThreadingTCPServer):
    daemon_threads, block_on_close, request_queue_size = True, False, 64

    def __init__(self, target, proxy=False):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target, self.proxy, self.connections = target, proxy, []
        self.address = f"http://localhost:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def cut(self, then=None, only_if=True):
        """To a browser, coming back to another server is a restart: its session is gone."""
        if not only_if:
            yield
            return
        then, self.target = then or self.target, None
        while self.connections:
            _hang_up(self.connections.pop())
        yield
        self.target = then

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

"""A relay in front of a real server of the tests' own, for faults that it cannot be asked for."""

import socket
import socketserver
import threading
from contextlib import suppress


class Relay:
    """Listens on loopback, or at a Unix socket's `path`. Tests set the two members."""

    def __init__(self, upstream, path=None, new_socket=socket.socket):
        self.on_request = None  # is given each piece that a client sends, before it goes on
        self.cuts = 0  # how many more connections to cut, once CUT_AFTER bytes have come back
        self.upstream, self.new_socket, relay = upstream, new_socket, self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                relay.serve(self.request)

        if path:
            self.server = socketserver.ThreadingUnixStreamServer(str(path), Handler)
        else:
            self.server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.server.daemon_threads = True
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    CUT_AFTER = 100_000

    def serve(self, client):
        with self.new_socket(client.family) as server, suppress(OSError):
            server.connect(self.upstream)
            threading.Thread(target=self.forward, args=[client, server], daemon=True).start()
            sent = 0
            while piece := server.recv(16384):
                if (sent := sent + len(piece)) > self.CUT_AFTER and self.cuts:
                    self.cuts -= 1
                    break
                client.sendall(piece)
            client.shutdown(socket.SHUT_RDWR)

    def forward(self, client, server):
        with suppress(OSError):
            while piece := client.recv(65536):
                if self.on_request:
                    self.on_request(piece)
                server.sendall(piece)
            server.shutdown(socket.SHUT_WR)

    def close(self):
        self.server.shutdown()
        self.server.server_close()

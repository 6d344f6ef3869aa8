"""A real SMTP server and a webhook receiver, both on loopback."""

import base64
import email
import email.policy
import hmac
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


class MailServer:
    """aiosmtpd. Its port is held from the start, and refuses connections until start()."""

    def __init__(self, **options):
        self.received, self.options, self.controller = [], options, None
        self.holder = socket.socket()
        self.holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.holder.bind(("127.0.0.1", 0))
        self.port = self.holder.getsockname()[1]
        self.config = {"url": f"smtp://127.0.0.1:{self.port}", "from": "lazaret@example.com"}

    def start(self):
        self.controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", **self.options
        )
        self.controller.start()
        return self

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.holder.close()

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.strict)
        self.received.append((envelope.rcpt_tos, message))
        return "250 OK"

    def to(self, address):
        return [message for recipients, message in self.received if recipients == [address]]


class Webhook:
    """Records each call, and answers with what `answer` returns."""

    def __init__(self, answer=lambda: 204):
        self.key, self.calls, self.answer = os.urandom(32), [], answer
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                receiver.calls.append((self.headers, body))
                self.send_response(receiver.answer())
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self.server.shutdown()

    def config(self, service, name="chat", **keys):
        (service.state / name).write_bytes(b"whsec_" + base64.b64encode(self.key) + b"\n")
        url = f"http://127.0.0.1:{self.server.server_port}/hook"
        return {"name": name, "url": url, "secretFile": name, **keys}

    def is_signed(self, headers, body):
        content = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        mac = base64.b64encode(hmac.digest(self.key, content, "sha256")).decode()
        return headers["webhook-signature"] == f"v1,{mac}"

    def payloads(self):
        assert all(self.is_signed(*call) for call in self.calls)
        return [json.loads(body) for _, body in self.calls]

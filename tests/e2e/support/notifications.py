"""A real SMTP server, a webhook receiver and a mock token endpoint, all on loopback."""

import base64
import email
import email.policy
import hmac
import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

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


class Receiver:
    """Has `respond(headers, body)` give the status and the body for each POST."""

    def __init__(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, reply = receiver.respond(self.headers, body)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/hook"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self.server.shutdown()


class TokenEndpoint(Receiver):
    """Gives access-1, access-2 and so on, and replaces a refresh token each time."""

    def __init__(self):
        self.granted, self.refusal = [], None
        super().__init__()

    def respond(self, headers, body):
        if self.refusal:
            return 401, json.dumps(self.refusal).encode()
        self.granted.append(form := dict(parse_qsl(body.decode())))
        reply = {"access_token": f"access-{len(self.granted)}", "expires_in": 3599}
        if "refresh_token" in form:
            reply["refresh_token"] = f"refresh-{len(self.granted)}"
        return 200, json.dumps(reply).encode()


class Webhook(Receiver):
    """Records each call, and answers with what `answer` returns."""

    def __init__(self, answer=lambda: 204):
        self.key, self.calls, self.answer = os.urandom(32), [], answer
        super().__init__()

    def respond(self, headers, body):
        self.calls.append((headers, body))
        return self.answer(), b""

    def config(self, service, name="chat", **keys):
        (service.state / name).write_bytes(b"whsec_" + base64.b64encode(self.key) + b"\n")
        return {"name": name, "url": self.url, "secretFile": name, **keys}

    def is_signed(self, headers, body):
        content = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        mac = base64.b64encode(hmac.digest(self.key, content, "sha256")).decode()
        return headers["webhook-signature"] == f"v1,{mac}"

    def payloads(self):
        assert all(self.is_signed(*call) for call in self.calls)
        return [json.loads(body) for _, body in self.calls]

"""An HTTP proxy in front of the tests' MinIO, which can also give AWS's documented errors."""

import threading
import time
from collections import namedtuple
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

STATUS = {"RequestTimeout": 400, "ExpiredToken": 400, "AccessDenied": 403, "SlowDown": 503}
Seen = namedtuple("Seen", "method url headers at")


class S3Proxy:
    """Whatever host a request names, it goes to `upstream`. `faults[METHOD]` lists error codes."""

    def __init__(self, upstream):
        self.upstream, self.seen, self.faults, proxy = upstream, [], {}, self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def relay(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                status, headers, reply = proxy.answer(self.command, self.path, self.headers, body)
                self.send_response(status)
                for name, value in ({"Content-Length": len(reply)} | headers).items():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, method, url, headers, body):
        self.seen.append(Seen(method, url, headers, time.monotonic()))
        if self.faults.get(method):
            code = self.faults[method].pop(0)
            return STATUS[code], {}, f"<Error><Code>{code}</Code></Error>".encode()
        with closing(HTTPConnection(self.upstream, timeout=60)) as store:
            target = urlsplit(url)._replace(scheme="", netloc="").geturl()
            store.request(method, target, body, dict(headers))
            reply = store.getresponse()
            return reply.status, dict(reply.headers), reply.read()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

"""The pages over plain HTTP, for what a browser would hide: statuses, headers, forgeries."""

import json
import re
import subprocess
from contextlib import contextmanager

from support.cli import LAZARET, environment
from support.service import Caller


class Visitor:
    """Keeps the cookie that it is given, and follows no redirect."""

    def __init__(self, service):
        self.caller, self.cookie = Caller(service), None

    def request(self, method, path, headers=None, **options):
        headers = {**({"Cookie": self.cookie} if self.cookie else {}), **(headers or {})}
        reply = self.caller.request(method, path, headers, allow_redirects=False, **options)
        if "Set-Cookie" in reply.headers:
            self.cookie = reply.headers["Set-Cookie"].split(";")[0]
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, headers=None, **fields):
        return self.request("POST", path, headers, data=fields)

    @property
    def csrf(self):
        """None when signed out."""
        found = re.search(r'name="csrf" value="([^"]+)"', self.get("/sign-in").text)
        return found and found[1]

    @property
    def is_signed_in(self):
        return self.get("/").status_code == 303


def signed_in(caller):
    visitor = Visitor(caller.service)
    assert visitor.post("/sign-in", token=caller.token).status_code == 303
    return visitor


def link_of(reviewer, job):
    (link,) = (each["link"] for each in reviewer.releases() if each["job"] == job["id"])
    return link


@contextmanager
def running_demo(folder):
    """What `lazaret demo --json` prints, while it serves."""
    command = [LAZARET, "demo", "--json", "--state", folder / "demo"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as demo:
        try:
            yield json.loads(demo.stdout.readline())
        finally:
            demo.terminate()
    assert demo.returncode == 0

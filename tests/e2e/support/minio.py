"""A real S3-compatible store on loopback, and a small client for it."""

import hashlib
import hmac
import os
import socket
import subprocess
import time
from urllib.parse import quote
from xml.etree import ElementTree

import requests

from support.cli import TOOLS, as_bytes
from support.service import eventually

REGION = "us-east-1"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Minio:
    """Keeps its data in `folder`. A restart keeps the data and the address."""

    def __init__(self, folder, **environment):
        self.folder, self.environment, self.process = folder, environment, None
        self.access_key, self.secret_key = "lazaret-tests", os.urandom(20).hex()
        self.host = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.host}"
        self.session = requests.Session()
        self.session.trust_env = False

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "minio.log").open("ab") as log:
            self.process = subprocess.Popen(
                [TOOLS / "minio-server/bin/minio", "server", "--quiet", "--address", self.host]
                + [self.folder / "data"],
                env={
                    "HOME": str(self.folder),
                    "MINIO_ROOT_USER": self.access_key,
                    "MINIO_ROOT_PASSWORD": self.secret_key,
                    "MINIO_BROWSER": "off",
                    "MINIO_UPDATE": "off",
                    "MINIO_API_ODIRECT": "off",
                    "MINIO_CI_CD": "on",
                    "_MINIO_DRIVE_SYNC": "off",
                    **self.environment,
                },
                stdout=log,
                stderr=log,
            )
        eventually(self.is_ready)
        return self

    def is_ready(self):
        assert self.process.poll() is None, (self.folder / "minio.log").read_text()
        try:
            return self.request("GET", "/").status_code == 200
        except requests.ConnectionError:
            return False

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def authorization(self, method, path, query, headers):
        scope = [headers["x-amz-date"][:8], REGION, "s3", "aws4_request"]
        names = ";".join(sorted(headers))
        lines = [f"{name}:{headers[name]}" for name in sorted(headers)]
        canonical = "\n".join([method, path, query, *lines, "", names, "UNSIGNED-PAYLOAD"])
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], "/".join(scope), digest])
        key = f"AWS4{self.secret_key}".encode()
        for part in (*scope, text):
            key = hmac.digest(key, part.encode(), "sha256")
        credential = "/".join([self.access_key, *scope])
        return (
            f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, "
            f"Signature={key.hex()}"
        )

    def request(self, method, path, params=None, data=None, headers=None):
        path = quote(path)
        query = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted((params or {}).items()))
        headers = {
            **(headers or {}),
            "host": self.host,
            "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
            "x-amz-date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
        }
        headers["Authorization"] = self.authorization(method, path, query, headers)
        url = f"{self.url}{path}?{query}"
        return self.session.request(method, url, headers=headers, data=data, timeout=120)

    def call(self, *args, **options):
        reply = self.request(*args, **options)
        assert reply.ok, f"{reply.status_code}: {reply.text[:1000]}"
        return reply

    def make_bucket(self):
        name = f"bucket-{os.urandom(4).hex()}"
        self.call("PUT", f"/{name}")
        return name

    def put(self, bucket, key, data):
        self.call("PUT", f"/{bucket}/{key}", data=as_bytes(data))

    def get(self, bucket, key):
        return self.call("GET", f"/{bucket}/{key}").content

    def delete(self, bucket, key):
        self.call("DELETE", f"/{bucket}/{key}")

    def keys(self, bucket, prefix=""):
        params, found = {"list-type": "2", "prefix": prefix}, []
        while True:
            page = ElementTree.fromstring(self.call("GET", f"/{bucket}", params).content)
            found += [key.text for key in page.iterfind("{*}Contents/{*}Key")]
            if not (token := page.findtext("{*}NextContinuationToken")):
                return found
            params["continuation-token"] = token

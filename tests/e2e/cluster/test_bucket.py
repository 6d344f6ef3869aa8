"""The blob store and the `s3` backend, against what S3's own documentation describes."""

import base64
import hashlib
import json
import os
import time
from contextlib import closing
from types import SimpleNamespace
from xml.etree import ElementTree

import jwt
import pytest

from support.minio import Minio
from support.oidc import Provider
from support.s3_proxy import S3Proxy
from support.service import eventually, expect
from support.stores import Node

pytestmark = pytest.mark.peers

LOCK = (
    "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule>"
    "<DefaultRetention><Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention>"
    "</Rule></ObjectLockConfiguration>"
)
KEY_FILES = ("accessKeyFile", "secretKeyFile")


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider")) as running:
        yield running


@pytest.fixture(scope="module")
def minio(tmp_path_factory, provider):
    """It has a KMS key, and gives keys for the provider's tokens."""
    store = Minio(
        tmp_path_factory.mktemp("minio"),
        MINIO_KMS_SECRET_KEY=f"blobs:{base64.b64encode(os.urandom(32)).decode()}",
        MINIO_IDENTITY_OPENID_CONFIG_URL=f"{provider.issuer}/.well-known/openid-configuration",
        MINIO_IDENTITY_OPENID_CLIENT_ID="minio",
    )
    yield store.start()
    store.stop()


@pytest.fixture
def proxy(minio):
    with closing(S3Proxy(minio.host)) as running:
        yield running


@pytest.fixture
def node(servers, minio, tmp_path_factory, adopt):
    ours = SimpleNamespace(postgres=servers.postgres, minio=minio, bucket=minio.make_bucket())
    return adopt(Node(tmp_path_factory.mktemp("node"), ours))


def configure(node, without=(), **keys):
    """Gives the blob store these keys, and a backend `s3` those that it has too."""
    blobs = node.store.sections(node.state)["blobs"] | keys
    blobs = {key: value for key, value in blobs.items() if key not in without}
    own = ("endpoint", "bucket", "encryption", "kmsKeyId")
    backend = json.loads(json.dumps({key: blobs[key] for key in blobs if key not in own}))
    backend |= {"type": "s3", "url": f"{blobs['endpoint']}/{node.store.bucket}", "prefix": "jobs"}
    node.configure(blobs=blobs, backends={"s3": backend | {"allowHttp": True}})
    return node


def pull(node, before=lambda: None):
    task = node.task(node.publish_profile(policy="general-review", backends=["s3"]), {})
    for name in ("a.txt", "_SUCCESS"):
        node.store.minio.put(node.store.bucket, f"jobs/{task.id}/{name}", "text\n")
    before()
    return task.wait(expect(task.submit(pull={"backend": "s3", "ref": task.id}), 202)["id"])


def refusal(node):
    result = node.console("serve", "--listen", "127.0.0.1:0", check=False)
    assert result.code
    return result.stderr


def web_token(provider, **changes):
    claims = {"iss": provider.issuer, "aud": "minio", "sub": "lazaret", "policy": "readwrite"}
    claims |= {"exp": int(time.time()) + 3600, **changes}
    return jwt.encode(claims, provider.key.private, "RS256", {"kid": provider.key.id})


def test_a_bucket_with_object_lock_takes_encrypted_uploads(node, minio, proxy):
    bucket = f"{node.store.bucket}-locked"
    minio.call("PUT", f"/{bucket}", headers={"x-amz-bucket-object-lock-enabled": "true"})
    minio.call("PUT", f"/{bucket}", {"object-lock": ""}, LOCK)
    keys = {"bucket": bucket, "encryption": "aws:kms", "proxy": proxy.url}
    assert "a trial upload: the blob store answered 404 kms:KeyNotFound" in refusal(
        configure(node, kmsKeyId="absent", **keys)
    )
    configure(node, kmsKeyId="blobs", **keys).start().requester.upload(b"id\n1\n")
    (key,) = minio.keys(bucket)
    stored = minio.call("GET", f"/{bucket}/{key}")
    assert stored.content == b"id\n1\n" and stored.headers["x-amz-object-lock-mode"] == "COMPLIANCE"
    assert stored.headers["x-amz-server-side-encryption-aws-kms-key-id"].endswith("blobs")
    (put,) = [seen for seen in proxy.seen if seen.url.endswith(key) and seen.method == "PUT"]
    checksum = base64.b64decode(put.headers["x-amz-checksum-sha256"])
    assert checksum == hashlib.sha256(b"id\n1\n").digest()


def test_passing_faults_are_retried_and_a_refusal_keeps_its_code(node, proxy):
    (node.state / "proxy").write_text("ada:sesame\n")
    configure(node, proxy=proxy.url, proxyLoginFile="proxy").start()
    proxy.seen.clear()
    proxy.faults["PUT"] = ["SlowDown", "RequestTimeout", "SlowDown", "ExpiredToken"]
    node.requester.upload(b"id\n1\n")
    tries = [seen.at for seen in proxy.seen if seen.method == "PUT"]
    assert len(tries) == 5 and tries[3] - tries[2] >= 0.4

    assert pull(node, lambda: proxy.faults.update(GET=["RequestTimeout"]))["state"] == "held"
    assert any("jobs" in seen.url for seen in proxy.seen)
    logins = {seen.headers["Proxy-Authorization"] for seen in proxy.seen}
    assert logins == {"Basic " + base64.b64encode(b"ada:sesame").decode()}

    proxy.faults["PUT"] = ["AccessDenied"] * 1000
    assert node.requester.post("/v1/inputs?name=a", data=b"a").status_code == 503
    assert len(proxy.faults["PUT"]) == 999
    eventually(lambda: node.anonymous.get("/readyz").status_code == 503)
    assert "403 AccessDenied" in node.log.read_text()
    proxy.faults.clear()
    eventually(lambda: node.anonymous.get("/readyz").ok)


def test_a_web_identity_token_stands_in_for_keys(node, minio, provider, proxy, tmp_path):
    def renew(token):
        (tmp_path / "next").write_text(token)
        (tmp_path / "next").replace(tmp_path / "token")

    def exchanges():
        return sum(seen.method == "POST" for seen in proxy.seen)

    source = {"webIdentityTokenFile": str(tmp_path / "token"), "stsEndpoint": minio.url}
    configure(node, KEY_FILES, proxy=proxy.url, **source)
    renew(web_token(provider, aud="another"))
    assert "stsEndpoint answered 400 Invalid" in refusal(node)
    renew(web_token(provider))
    proxy.seen.clear()
    node.start().requester.upload(b"id\n1\n")
    assert exchanges() == 1

    renew(web_token(provider, sub="renewed"))
    proxy.faults["PUT"] = ["ExpiredToken"]
    node.requester.upload(b"id\n2\n")
    token = proxy.seen[-1].headers["x-amz-security-token"]
    assert jwt.decode(token, options={"verify_signature": False})["sub"] == "renewed"
    assert pull(node, lambda: proxy.faults.update(GET=["ExpiredToken"]))["state"] == "held"


def test_a_command_gives_keys_and_is_asked_again_before_they_expire(node, minio, provider):
    query = {"Action": "AssumeRoleWithWebIdentity", "Version": "2011-06-15"}
    reply = minio.session.post(minio.url, query | {"WebIdentityToken": web_token(provider)})
    given = ElementTree.fromstring(reply.content)
    names = ("AccessKeyId", "SecretAccessKey", "SessionToken")
    keys = {name: given.findtext(f".//{{*}}{name}") for name in names}
    template = node.state / "keys.json"
    template.write_text(json.dumps({"Version": 1, "Expiration": "WHEN", **keys}))
    log = node.state.parent / "logs" / "command.log"
    log.parent.mkdir()

    def use(script):
        command = {"credentialCommand": ["/bin/sh", "-c", script], "stderrFile": str(log)}
        return configure(node, KEY_FILES, secretFiles={"KEYS": str(template)}, **command)

    assert "credentialCommand: " in refusal(use("exit 3"))
    assert "more than 64KiB" in refusal(use("cat /dev/zero"))
    message = refusal(use('head -c 200 "$KEYS"'))
    assert "must print JSON" in message and keys["SecretAccessKey"] not in message
    use('echo asked >&2; sed "s/WHEN/$(TZ=XYZ+5 date -Iseconds -d +4sec)/" "$KEYS"').start()
    eventually(lambda: node.anonymous.get("/readyz").ok and log.read_text().count("asked") > 1)
    assert pull(node)["state"] == "held"
    assert node.console("fsck", "--json").json["bytes"] > 0
    assert keys["SecretAccessKey"] not in node.log.read_text()


def test_mistaken_access_settings_are_refused_with_their_cause(node):
    token = {"webIdentityTokenFile": "s3-access-key"}
    for without, keys, message in [
        (KEY_FILES, {}, "give one source of keys"),
        ((), token, "give one source of keys"),
        (KEY_FILES, token, "stsEndpoint"),
        (KEY_FILES, token | {"stsEndpoint": "http://sts.invalid"}, "must look like https://"),
        (KEY_FILES, {"credentialCommand": ["aws"]}, "absolute path"),
        ((), {"proxy": "http://ada:sesame@127.0.0.1:1"}, "proxyLoginFile"),
        ((), {"kmsKeyId": "blobs"}, "needs encryption: aws:kms"),
        ((), {"encryption": "kms"}, "aws:kms"),
    ]:
        assert message in refusal(configure(node, without, **keys))

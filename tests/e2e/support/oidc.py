"""A real OpenID provider on loopback: oidc-provider, from scripts/test-tools/oidc-provider.

with Provider(folder) as provider:
    service = provider.serve(new_service())
    provider.add_person("ada", ["reviewers"])

In a browser, its one page has the field `login`, which takes the subject, and one button.
"""

import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.cli import TOOLS

PACKAGE = TOOLS / "oidc-provider" / "node_modules" / "oidc-provider"
CLIENT_ID, CLIENT_SECRET = "lazaret", "a secret: with +, % and &"

# The groups requesters, reviewers, approvers and so on give that role in main.
GRANTS = [
    {"group": f"{role}s", "tenant": "main", "roles": [role], "clearance": "confidential"}
    for role in ("requester", "reviewer", "approver", "owner", "auditor", "admin")
]


class Key:
    def __init__(self, algorithm="RS256"):
        self.id, self.algorithm = os.urandom(4).hex(), algorithm
        if algorithm == "ES256":
            self.private = ec.generate_private_key(ec.SECP256R1())
            numbers = self.private.private_numbers()
            point = numbers.public_numbers
            parts = {"d": numbers.private_value, "x": point.x, "y": point.y}
            self.jwk = {"kty": "EC", "crv": "P-256"} | {
                name: jwt.utils.base64url_encode(value.to_bytes(32, "big")).decode()
                for name, value in parts.items()
            }
        else:
            self.private = rsa.generate_private_key(65537, 2048)
            self.jwk = json.loads(jwt.algorithms.RSAAlgorithm.to_jwk(self.private))
            del self.jwk["key_ops"]
        self.jwk["kid"] = self.id


class Browser(requests.Session):
    """Keeps cookies, and follows redirects only when asked to."""

    def __init__(self):
        super().__init__()
        self.trust_env = False

    def hop(self, url, method="GET", **options):
        return self.request(method, url, allow_redirects=False, timeout=60, **options)

    def next_url(self, url, method="GET", **options):
        reply = self.hop(url, method, **options)
        assert reply.status_code == 303, f"{reply.status_code}: {reply.text[-1500:]}"
        return urljoin(url, reply.headers["Location"])

    def log_in(self, authorization_url, subject):
        """Goes through the provider's page. Returns the URL that it sends the browser back to."""
        page = self.next_url(authorization_url)
        return self.next_url(self.next_url(page, "POST", data={"login": subject}))

    def sign_in(self, service, subject, next="/"):
        """The gateway's reply to the callback."""
        begun = self.next_url(f"{service.url}/auth/oidc", params={"next": next})
        return self.hop(self.log_in(begun, subject))


class Provider:
    def __init__(self, folder):
        assert PACKAGE.exists(), "run scripts/test-tools/oidc-provider first"
        self.file, self.key = folder / "provider.json", Key()
        self.settings = {"clients": [], "people": {}, "overrides": {}}
        self.update(keys=[self.key.jwk])
        with (folder / "provider.log").open("w") as log:
            self.process = subprocess.Popen(
                ["node", Path(__file__).with_name("oidc_provider.mjs"), PACKAGE, self.file],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.issuer = self.process.stdout.readline().strip()
        assert self.issuer, (folder / "provider.log").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)

    def update(self, **settings):
        self.settings.update(settings)
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps(self.settings))
        draft.replace(self.file)

    def serve(self, service, **keys):
        """Points a service that has not started at this provider, starts it, and registers it."""
        (service.state / "oidc-secret").write_text(CLIENT_SECRET + "\n")
        section = {"issuer": self.issuer, "clientId": CLIENT_ID, "grants": GRANTS}
        section |= {"clientSecretFile": "oidc-secret", **keys}
        service.configure(oidc={key: value for key, value in section.items() if value})
        service.start()
        client = {
            "client_id": section["clientId"],
            "redirect_uris": [f"{service.url}/auth/oidc/callback"],
        }
        if section["clientSecretFile"]:
            client["client_secret"] = CLIENT_SECRET
        else:
            client["token_endpoint_auth_method"] = "none"
        self.update(clients=[*self.settings["clients"], client])
        return service

    def add_person(self, subject, groups, **claims):
        """Adds or replaces them. Their user gets the subject as its name, unless claims differ."""
        usual = {"preferred_username": subject, "email": f"{subject}@example.com"}
        claims = {**usual, "email_verified": True, "groups": groups, **claims}
        self.settings["people"][subject] = {k: v for k, v in claims.items() if v is not None}
        self.update()
        return subject

    def rotate_key(self, algorithm="RS256"):
        self.key = Key(algorithm)
        signed = {"id_token_signed_response_alg": algorithm}
        self.update(
            keys=[self.key.jwk], clients=[client | signed for client in self.settings["clients"]]
        )

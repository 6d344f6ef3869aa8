import base64
import hmac
import signal
import ssl
import subprocess
import threading

import pytest
from aiosmtpd.smtp import AuthResult

from support.approvals import held_job, run_job, state_after
from support.notifications import MailServer, TokenEndpoint, Webhook
from support.service import eventually, expect

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")

SECRET_FILES = {"takeover-plan.txt": "buy Initech"}
SIGN_IN_FIRST = {"auth_required": True, "auth_require_tls": False}


@pytest.fixture
def keep():
    """Stops what it is given, after the test."""
    kept = []
    yield lambda server: kept.append(server) or server
    for server in kept:
        server.stop()


def start(service, **notifications):
    service.configure(notifications=notifications)
    for name, role in (("requester",) * 2, ("reviewer",) * 2, ("approver1", "approver")):
        service.add_user(role, name, options=["--email", f"{name}@example.com"])
    return service.start()


def outbox(service, **wanted):
    messages = expect(service.admin.get("/v1/notifications"), 200)["notifications"]
    return [message for message in messages if wanted.items() <= message.items()]


def settled(service, count):
    eventually(lambda: len(outbox(service)) == count and not outbox(service, state="pending"))
    return outbox(service)


def rejected_job(service):
    job = service.task("review@1", {}).run("raise SystemExit('buy Initech')")
    assert job["state"] == "rejected"
    return job


def links_in(messages):
    return [word for m in messages for word in m.get_content().split() if "://" in word]


def test_each_person_gets_their_own_link_and_no_data(new_service, keep):
    mail, hook, foreign = keep(MailServer().start()), keep(Webhook()), keep(Webhook())
    service = new_service()
    hooks = [hook.config(service, tenant="main"), foreign.config(service, "theirs", tenant="other")]
    start(service, email=mail.config, webhooks=hooks)
    service.add_user("approver", clearance="internal", options=["--email", "low@example.com"])
    service.add_user("approver", tenant="other", options=["--email", "other@example.com"])
    without_address = service.approver2

    job = held_job(service, SECRET_FILES)
    settled(service, 5)
    state_after(service.approver1, job)
    state_after(without_address, job)
    assert {message["state"] for message in settled(service, 9)} == {"delivered"}

    (release,) = service.reviewer.releases()
    assert len(mail.received) == 4
    assert links_in(mail.to("approver1@example.com")) == [f"{service.url}/approvals/{job['id']}"]
    assert links_in(mail.to("requester@example.com")) == [f"{service.url}/jobs/{job['id']}"] * 2
    assert links_in(mail.to("reviewer@example.com")) == [f"{service.url}/reports/{release['link']}"]
    (ready,) = mail.to("reviewer@example.com")
    assert ready["Subject"] == "A report is ready for you" and ready["Date"].datetime

    assert sorted((p["type"], p["data"]["user"]) for p in hook.payloads()) == [
        ("approval.requested", "approver1"),
        ("approval.requested", "approver2"),
        ("job.held", "requester"),
        ("job.released", "requester"),
        ("report.ready", "reviewer"),
    ]
    assert foreign.calls == []
    said = str([message.as_string() for _, message in mail.received] + hook.payloads())
    assert not any(word in said for word in ("takeover", "Initech", "general-review", "looked"))
    assert "report.ready" in service.admin.cli("notification", "list").stdout
    assert expect(service.stranger.get("/v1/notifications"), 200)["notifications"] == []


def test_mail_outlives_an_outage_and_a_crash(new_service, keep):
    mail = keep(MailServer())
    service = start(new_service(), email=mail.config)
    job = rejected_job(service)
    eventually(lambda: [message for message in outbox(service) if message["problem"]])
    service.stop(signal.SIGKILL)
    service.sql("UPDATE outbox SET due_at = 0")  # in case the crash left a lease
    mail.start()
    service.start()
    (message,) = settled(service, 1)
    assert (message["type"], message["state"]) == ("job.rejected", "delivered")
    assert links_in(mail.to("requester@example.com")) == [f"{service.url}/jobs/{job['id']}"]


def test_a_webhook_is_retried_under_one_id_until_it_answers_or_time_is_up(new_service, keep):
    flaky, moved = keep(Webhook(iter([500, 200]).__next__)), keep(Webhook(lambda: 307))
    service = new_service()
    start(service, webhooks=[flaky.config(service), moved.config(service, "moved")])
    rejected_job(service)
    eventually(lambda: outbox(service, channel="chat", state="delivered"))
    assert len(flaky.payloads()) == 2 and len({h["webhook-id"] for h, _ in flaky.calls}) == 1

    assert outbox(service, channel="moved", state="pending")
    service.sql("UPDATE outbox SET created_at = created_at - 3 * 86400000")
    settled(service, 2)
    (given_up,) = outbox(service, state="failed")
    assert given_up["problem"] == "the webhook answered 307"
    assert given_up["attempts"] == len(moved.calls)


def test_a_hung_webhook_holds_up_no_mail_and_keeps_its_lease(new_service, keep):
    answer = threading.Event()
    mail, hung = keep(MailServer().start()), keep(Webhook(lambda: answer.wait(120) and 200))
    service = new_service()
    start(service, email=mail.config, webhooks=[hung.config(service)])
    rejected_job(service)
    eventually(lambda: mail.received and hung.calls)
    service.stop(signal.SIGKILL)
    answer.set()

    # To the new process, the lease is another node's.
    service.start()
    rejected_job(service)
    eventually(lambda: outbox(service, channel="chat", state="delivered"))
    assert len(outbox(service, channel="chat", state="pending", attempts=1)) == 1
    service.sql("UPDATE outbox SET due_at = 0 WHERE state = 'pending'")
    settled(service, 4)
    assert len(hung.calls) == 3


def test_a_password_goes_only_over_tls_to_a_server_that_proves_its_name(new_service, keep):
    service = new_service()
    for name in ("right", "wrong"):
        subprocess.run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
            f" -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem".split(),
            cwd=service.state,
            check=True,
            capture_output=True,
        )
    context, logins = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(service.state / "right.pem", service.state / "right.key")
    (service.state / "password").write_text("open sesame\n")

    def authenticate(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    plain = keep(MailServer(authenticator=authenticate, auth_require_tls=False).start())
    secure = keep(MailServer(authenticator=authenticate, tls_context=context).start())
    account = {"username": "lazaret", "passwordFile": "password"}

    def switch(server, authority):
        service.stop()
        service.sql("UPDATE outbox SET problem = NULL, due_at = 0")
        service.configure(notifications={"email": server.config | account | {"caFile": authority}})
        service.start()

    start(service, email=plain.config | account | {"caFile": "right.pem"})
    rejected_job(service)
    assert "SSL" in eventually(lambda: outbox(service) and outbox(service)[0]["problem"])
    switch(secure, "wrong.pem")
    assert "certificate" in eventually(lambda: outbox(service)[0]["problem"])
    assert logins == []
    switch(secure, "right.pem")
    settled(service, 1)
    assert logins == [(b"lazaret", b"open sesame")] and len(secure.received) == 1


class Exchange(MailServer):
    async def auth_GSSAPI(self, server, args):
        return AuthResult(success=False)

    async def auth_NTLM(self, server, args):
        return AuthResult(success=False)


def test_a_password_works_where_gssapi_is_offered_first(new_service, keep):
    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=tuple(login) == (b"lazaret@example.com", b"sesame"))

    mail = keep(Exchange(authenticator=authenticate, **SIGN_IN_FIRST).start())
    service = new_service()
    (service.state / "password").write_text("sesame\n")
    account = {"username": "lazaret@example.com", "passwordFile": "password"}
    rejected_job(start(service, email=mail.config | account))
    assert settled(service, 1)[0]["state"] == "delivered" and len(mail.received) == 1


class ChallengeOnlyServer(MailServer):
    async def auth_CRAM__MD5(self, server, args):
        proof = hmac.new(b"sesame", b"<1@mail>", "md5").hexdigest()
        said = await server.challenge_auth("<1@mail>")
        return AuthResult(success=said == f"lazaret {proof}".encode())


def test_a_server_with_no_plain_sign_in_still_takes_a_password(new_service, keep):
    mail = keep(ChallengeOnlyServer(auth_exclude_mechanism=["PLAIN", "LOGIN"], **SIGN_IN_FIRST))
    service = new_service()
    (service.state / "password").write_text("sesame\n")
    account = {"username": "lazaret", "passwordFile": "password"}
    rejected_job(start(service, email=mail.start().config | account))
    assert settled(service, 1)[0]["state"] == "delivered" and len(mail.received) == 1


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
def test_only_a_passing_refusal_is_retried_and_the_words_are_kept(new_service, keep, step):
    answers = ["451 4.7.1 Greylisted", "550-5.1.1 No such\x1b user\r\n550 5.1.1 Check the address"]

    async def refuse(*_):
        return answers.pop(0)

    mail, service = keep(MailServer()), new_service()
    setattr(mail, f"handle_{step}", refuse)
    rejected_job(start(service, email=mail.start().config))
    (message,) = settled(service, 1)
    assert (message["state"], message["attempts"]) == ("failed", 2)
    assert message["problem"].startswith("the mail server answered 550-5.1.1 No such")
    assert message["problem"].endswith("Check the address") and "\x1b" not in message["problem"]
    assert "451 4.7.1 Greylisted" in service.log.read_text()


class OAuthMailServer(MailServer):
    """Takes `token` alone. Gmail explains a refusal in a challenge; Microsoft 365 does not."""

    token, challenge = "access-1", None

    async def auth_XOAUTH2(self, server, args):
        said = await server.challenge_auth("")
        if said == f"user=lazaret@example.com\1auth=Bearer {self.token}\1\1".encode():
            return AuthResult(success=True)
        refusal = "535 5.7.3 Authentication unsuccessful"
        if self.challenge:
            refusal = f"334 {base64.b64encode(self.challenge).decode()}"
        return AuthResult(success=False, handled=False, message=refusal)


@pytest.mark.parametrize("is_gmail", [False, True])
def test_an_oauth_token_is_kept_until_it_is_refused(new_service, keep, is_gmail):
    mail, tokens = keep(OAuthMailServer(**SIGN_IN_FIRST).start()), keep(TokenEndpoint())
    service = new_service()
    (service.state / "client").write_text("a+b&c\n")
    (service.state / "refresh").write_text("refresh-0\n")
    oauth = {"tokenUrl": tokens.url, "clientId": "lazaret", "clientSecretFile": "client"}
    form = {"client_id": "lazaret", "client_secret": "a+b&c"}
    if is_gmail:
        mail.challenge, oauth["refreshTokenFile"] = b'{"status":"401"}', "refresh"
        form |= {"grant_type": "refresh_token", "refresh_token": "refresh-0"}
    else:
        oauth["scope"] = "https://outlook.office365.com/.default"
        form |= {"grant_type": "client_credentials", "scope": oauth["scope"]}
    start(service, email=mail.config | {"oauth": oauth})

    tokens.refusal = {"error": "invalid_client", "error_description": "The secret has expired"}
    rejected_job(service)
    problem = eventually(lambda: outbox(service) and outbox(service)[0]["problem"])
    assert "(invalid_client) The secret has expired" in problem
    tokens.refusal = None
    rejected_job(service)
    settled(service, 2)
    assert tokens.granted == [form] and len(mail.received) == 2

    mail.token = "access-2"
    rejected_job(service)
    assert {message["state"] for message in settled(service, 3)} == {"delivered"}
    assert tokens.granted[1].get("refresh_token") == ("refresh-1" if is_gmail else None)
    assert "access-1" not in service.log.read_text()


def test_an_event_is_in_the_outbox_as_soon_as_it_has_happened(service):
    job = run_job(service, "review@1")
    assert service.sql("SELECT state FROM outbox_events WHERE job = $1", job["id"]) == [("held",)]


def test_a_faulty_section_stops_the_service_from_starting(new_service, keep):
    service = new_service()
    hook, email = keep(Webhook()).config(service), keep(MailServer()).config
    (service.state / "weak").write_text("c2hvcnQ=")
    exposed = {"url": "smtp://mail.invalid", "username": "a", "passwordFile": "weak"}
    oauth = {"tokenUrl": "https://127.0.0.1:1", "clientId": "a", "clientSecretFile": "weak"}
    in_clear = {"url": "smtp://mail.invalid", "startTls": False}
    for section, message in [
        ({"webhooks": [hook | {"url": "http://hooks.invalid/"}]}, "must start with https://"),
        ({"webhooks": [hook | {"secretFile": "weak"}]}, "openssl rand"),
        ({"webhooks": [hook, {**hook}]}, "is taken"),
        ({"email": email | {"oauth": oauth | {"tokenUrl": "http://a.invalid"}}}, "https://"),
        ({"email": email | exposed | {"oauth": oauth}}, "not both"),
        ({"email": email | in_clear | {"oauth": oauth}}, "never sent without TLS"),
        ({"email": email | {"from": "Lazaret"}}, "name@example.com"),
        ({"email": email | {"url": "mail.invalid"}}, "smtp://"),
        ({"email": email | exposed | {"startTls": False}}, "never sent without TLS"),
    ]:
        service.configure(notifications=section)
        result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
        assert result.code == 2 and message in result.stderr, result.stderr

"""Every upstream here is a server of the test's own, on loopback."""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.agent import cancel, contract, quick_profile, rehearse, start
from support.audit import events, verify_log
from support.service import RECONCILE, Service, expect

CREDENTIAL = "key-5a1f9c0de7"
CLIENT = """
import json, socket

def send(line):
    with socket.socket(socket.AF_UNIX) as broker:
        broker.connect('/run/broker.sock')
        broker.sendall(line.encode() + b'\\n')
        print(broker.makefile().readline(), end='', flush=True)

def call(operation, **parameters):
    send(json.dumps({'operation': operation, 'parameters': parameters}))
"""
OPERATIONS = {
    "rate": {
        "path": "/rates/{currency}",
        "parameters": {"currency": {"enum": ["EUR", "USD"]}, "day": {"type": "date"}},
        "quota": 2,
        "example": '{"rate": 1.0}',
    },
    "note": {
        "method": "POST",
        "path": "/notes/{id}",
        "parameters": {
            "id": {"maxLength": 6, "characters": "ab./?"},
            "level": {"type": "integer", "minimum": 1, "maximum": 3},
        },
        "quota": 5,
    },
    "moved": {"path": "/moved", "quota": 1},
    "echo": {"path": "/echo", "quota": 1},
    "denied": {"path": "/denied", "quota": 1},
    "large": {"path": "/large", "quota": 1, "replyBytes": 100},
    "slow": {"path": "/hang", "quota": 1, "timeout": "200ms"},
    "hang": {"path": "/hang", "quota": 1, "timeout": "100s"},
}
RATE = "call('rate', currency='EUR', day='2026-03-31')\n"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        server.seen.append((self.command, self.path, body))
        server.headers = self.headers
        server.on_request()
        if self.path == "/hang":
            server.arrived.set()
            self.rfile.read(1)
            server.hung_up.set()
            return
        status, text = {
            "/moved": (302, ""),
            "/echo": (200, str(self.headers)),
            "/denied": (403, str(self.headers)),
            "/large": (200, "x" * 101),
        }.get(self.path, (200, '{"rate": 1.17}'))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = answer

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "upstream.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=upstream"
    command = ["openssl", "req", *options.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(command + files, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def server(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))

    class Server(ThreadingHTTPServer):
        def get_request(self):
            connection, address = super().get_request()
            self.connections += 1
            return context.wrap_socket(connection, server_side=True), address

    with Server(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def upstream(server):
    server.seen, server.connections, server.on_request = [], 0, lambda: None
    server.arrived, server.hung_up = threading.Event(), threading.Event()
    return server


@pytest.fixture(scope="module")
def brokered(tmp_path_factory, server, certificate):
    folder = tmp_path_factory.mktemp("brokered")
    (folder / "credential").write_text(CREDENTIAL + "\n")
    base = {
        "url": f"https://127.0.0.1:{server.server_port}",
        "credentialFile": str(folder / "credential"),
    }
    trusted = {**base, "caFile": str(certificate)}
    upstreams = {
        "rates": {**trusted, "addresses": ["127.0.0.1"]},
        "public-only": trusted,
        "by-name": {**trusted, "url": f"https://localhost:{server.server_port}"},
        "moved-away": {**trusted, "addresses": ["127.0.1.0/24"]},
        "unknown-ca": {**base, "addresses": ["127.0.0.0/8"]},
    }
    running = Service(folder, config={"upstreams": upstreams}).start()
    yield running
    running.stop()


def broker_task(service, name="rates", **keys):
    return service.task(
        quick_profile(service, broker={"upstream": name, "operations": OPERATIONS}, **keys)
    )


def answers(task, code):
    job = task.run(CLIENT + code + RECONCILE)
    logs = expect(task.requester.get(f"/v1/jobs/{job['id']}/logs"), 200)
    assert job["state"] == "released", (job["reason"], logs)
    assert CREDENTIAL not in json.dumps([job, logs])
    return job, [json.loads(line) for line in logs["stdout"].splitlines()]


@pytest.mark.parametrize("runtime", ["bubblewrap", "gvisor"])
def test_named_calls_are_audited_first_and_made_with_the_credential(brokered, upstream, runtime):
    def audited():
        return brokered.sql("SELECT COUNT(*) FROM audit_details WHERE type = 'broker-called'")[0][0]

    before, counts = audited(), []
    upstream.on_request = lambda: counts.append(audited() - before)
    task = broker_task(brokered, executor={"runtime": runtime})
    job, got = answers(task, RATE + "call('note', id='../a?b', level=3)\n" + RATE * 2)
    assert got[:3] == [{"status": 200, "body": '{"rate": 1.17}'}] * 3
    assert got[3]["error"] == "quota_exceeded"
    rate = ("GET", "/rates/EUR?day=2026-03-31", "")
    assert upstream.seen == [rate, ("POST", "/notes/..%2Fa%3Fb", '{"level":3}'), rate]
    assert upstream.headers["Authorization"] == f"Bearer {CREDENTIAL}"
    assert counts == [1, 2, 3] and brokered.audit_types(job).count("broker-failed") == 1
    assert CREDENTIAL not in json.dumps(contract(task)) + brokered.log.read_text()


def test_parameters_of_a_call_are_shown_only_to_an_auditor_who_reads_the_inputs(
    brokered, upstream, tmp_path
):
    task, auditor = broker_task(brokered), brokered.add_user("auditor")
    job, _ = answers(task, "call('note', id='abbaab', level=3)\n")

    def places():
        routes = ("events", "events.csv", "log", f"jobs/{job['id']}")
        return sum("abbaab" in auditor.get(f"/v1/audit/{route}").text for route in routes)

    (event,) = events(auditor, job=job["id"], type="broker-called")
    assert event["details"] == {"upstream": "rates", "operation": "note"}
    assert places() == 0 and verify_log(auditor, tmp_path).code == 0
    for input in task.inputs.values():
        expect(brokered.owner.patch(f"/v1/inputs/{input}", json={"readers": [auditor.name]}), 200)
    assert places() == 4


def test_call_outside_its_declaration_is_not_made(brokered, upstream):
    calls = [
        "call('fetch')",
        "call('rate', currency='GBP', day='2026-03-31')",
        "call('rate', currency='EUR', day='2026-02-31')",
        "call('rate', currency='EUR', day='2026-3-31')",
        "call('rate', currency='EUR')",
        "call('rate', currency='EUR', day='2026-03-31', more='x')",
        "call('note', id='..', level=1)",
        "call('note', id='abababa', level=1)",
        "call('note', id='c', level=1)",
        "call('note', id='a', level=4)",
        "call('note', id='a', level='1')",
        "send(json.dumps({'operation': 'echo', 'path': '/other'}))",
        "send('GET / HTTP/1.1')",
        "send('x' * 70_000)",
    ]
    _, got = answers(broker_task(brokered), "\n".join([*calls, RATE]))
    assert [answer.get("error") for answer in got] == ["invalid_call"] * len(calls) + [None]
    assert len(upstream.seen) == 1


def test_upstream_cannot_redirect_flood_stall_or_hand_over_the_credential(brokered, upstream):
    code = "for name in ['moved', 'echo', 'large', 'slow', 'denied']: call(name)\n"
    _, got = answers(broker_task(brokered), code)
    errors = ["redirect_refused", "reply_withheld", "reply_too_large", "upstream_unavailable"]
    assert [answer["error"] for answer in got[:4]] == errors
    assert got[4] == {"status": 403, "body": ""}
    assert "/elsewhere" not in [path for _, path, _ in upstream.seen]


@pytest.mark.parametrize(
    "name, error, connections",
    [
        ("public-only", "address_refused", 0),
        ("by-name", "address_refused", 0),
        ("moved-away", "address_refused", 0),
        ("unknown-ca", "upstream_unavailable", 1),
    ],
)
def test_no_request_goes_to_an_address_or_certificate_not_allowed(
    brokered, upstream, name, error, connections
):
    _, (got,) = answers(broker_task(brokered, name), RATE)
    assert (got["error"], upstream.connections, upstream.seen) == (error, connections, [])


def test_call_under_way_is_cut_when_the_job_stops(brokered, upstream):
    task = broker_task(brokered)
    job = start(task, CLIENT + "call('hang')")
    assert upstream.arrived.wait(60) and not upstream.hung_up.is_set()
    assert cancel(task, job)["code"] == "cancelled"
    assert upstream.hung_up.wait(30)


def test_rehearsal_gets_the_example_and_calls_nothing(brokered, upstream):
    task = broker_task(brokered)
    told = contract(task)["broker"]
    assert told["socket"] == "/run/broker.sock" and len(told["operations"]) == len(OPERATIONS)
    got = [json.loads(line) for line in rehearse(task, CLIENT + RATE * 3)["stdout"].splitlines()]
    assert (
        got[0] == {"status": 200, "body": '{"rate": 1.0}'} and got[2]["error"] == "quota_exceeded"
    )
    assert upstream.connections == 0


def test_there_is_no_broker_unless_profile_and_configuration_both_name_it(brokered, new_service):
    assert "FileNotFoundError" in rehearse(brokered.task(), CLIENT + RATE)["stderr"]
    with pytest.raises(AssertionError, match="the upstream absent, which is not under upstreams"):
        broker_task(brokered, "absent")
    service = new_service(config={"upstreams": {"rates": {"url": "https://127.0.0.1:1"}}}).start()
    task = broker_task(service)
    service.stop()
    service.configure(upstreams={})
    service.start()
    job = task.run(CLIENT + RATE)
    assert job["code"] == "broker_unavailable" and "`upstreams`" in job["reason"]


@pytest.mark.parametrize(
    "change, words",
    [
        ({"path": "https://other/"}, "no host or query"),
        ({"path": "/rates/{nothing}"}, "one of the parameters"),
        ({"path": "/rates/{currency"}, "one of the parameters"),
        ({"parameters": {"currency": {}}}, "enum or maxLength"),
        ({"parameters": {"currency": {"type": "integer"}}}, "minimum"),
        ({"method": "CONNECT"}, "CONNECT"),
        ({"quota": 0}, "quota"),
    ],
)
def test_unbounded_operation_is_refused_when_published(brokered, change, words):
    broker = {"upstream": "rates", "operations": {"rate": {**OPERATIONS["rate"], **change}}}
    profile = {"name": "bad", "version": 1, "policy": "x", "executor": {"runtime": "bubblewrap"}}
    reply = brokered.operator.post("/v1/profiles", json={**profile, "broker": broker})
    assert words in expect(reply, 400)["detail"]


def test_service_does_not_start_with_a_bad_upstream(new_service):
    service = new_service()
    for settings, words in [
        ({"url": "http://localhost:1"}, "in the clear"),
        ({"url": "https://localhost:1/path"}, "no path"),
        ({"url": "https://localhost:1", "addresses": ["127.0.0.1/33"]}, "must look like"),
        ({"url": "https://localhost:1", "credentialFile": "absent"}, "absent"),
    ]:
        service.configure(upstreams={"rates": settings})
        result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
        assert result.code == 2 and words in result.stderr

"""Tests that are made from the tables of routes, so that no new route escapes them."""

import io
import json
import re
import subprocess

import pytest
from PIL import Image

from support import openapi
from support.approvals import held_job, verdict_digest
from support.cli import BUILD, RECONCILIATION
from support.pages import link_of, signed_in
from support.service import expect
from support.stores import Node

ROUTES = [
    json.loads(line)
    for line in subprocess.check_output([BUILD / "tests" / "list-routes"], text=True).splitlines()
]
API = [r for r in ROUTES if re.match(r"/(v1/|healthz|readyz|metrics)", r["pattern"])]
GUARDED = [route for route in ROUTES if "anyone" not in route["roles"]]
# The user of the tenant main who has each role, and no other.
MEMBERS = {role: role for role in ("requester", "reviewer", "owner", "auditor", "admin")}
MEMBERS["approver"] = "approver1"


def name_of(route):
    return f"{route['method']} {route['pattern'].replace('...', '')}"


def test_openapi_document_has_exactly_the_routes_with_their_fields_and_parameters(service):
    paths = expect(service.anonymous.get("/v1/openapi.json"), 200)["paths"]
    described = {
        f"{method.upper()} {path}": operation
        for path, item in paths.items()
        for method, operation in item.items()
        if method != "parameters"
    }
    assert sorted(described) == sorted(map(name_of, API))
    for route in API:
        operation = described[name_of(route)]
        parameters = [openapi.resolve(each) for each in operation.get("parameters", [])]
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        assert (
            {each["name"] for each in parameters if each["in"] == "query"},
            set(openapi.resolve(body.get("schema", {})).get("properties", {})),
            "security" in operation,
        ) == (set(route["query"]), set(route["fields"]), "anyone" in route["roles"]), name_of(route)


class World:
    """Real things of the tenant main, and a way to ask any route about them."""

    def __init__(self, service):
        self.service, self.task, self.browsers = service, service.task(), {}
        job, picture = self.task.run(), io.BytesIO()
        Image.new("RGB", (2, 2)).save(picture, "png")
        held = held_job(service, {"a.png": picture.getvalue()})
        policy = RECONCILIATION.read_text().replace("name: invoice-reconciliation", "name: own-00")
        # By the part of a path that comes before their id.
        self.things = {
            "inputs": self.task.inputs["bank"],
            "tasks": self.task.id,
            **dict.fromkeys(["jobs", "audit"], job["id"]),
            "approvals": held["id"],
            "releases": job["release"],
            **dict.fromkeys(["links", "reports"], link_of(service.reviewer, job)),
            "users": service.add_user("reviewer").name,
            "policies": service.publish_policy(policy)["name"],
            **self.recalled_and_held(),
        }
        self.things["proposals"] = self.propose()
        self.fields = {"reason": "x", "decision": "approve", "code": "pass"}
        self.fields["verdict"] = verdict_digest(service, held)

    def recalled_and_held(self):
        spare = self.service.requester.upload("a spare input")
        return {
            "retention": spare,
            "recalls": self.make("/v1/recalls", input=spare),
            "legal-holds": self.make("/v1/legal-holds", subject=spare),
        }

    def propose(self):
        self.service.add_user("owner")
        self.service.console("tenant", "set", "--tenant", "main", "--second-owner", "on")
        change = {"classification": "internal"}
        return expect(self.service.owner.patch("/v1/input-defaults", json=change), 202)["proposal"]

    def make(self, path, **fields):
        return expect(self.service.owner.post(path, json={"reason": "x", **fields}), 201)["id"]

    def path(self, route, is_real):
        """A route whose id has no thing here is a KeyError: add one."""

        def thing(match):
            real = self.things[match[1]]
            return f"{match[1]}/{real if is_real else real[:-2] + 'zz'}"

        path = re.sub(r"([\w-]+)/\{\w+\}", thing, route["pattern"], 1)
        path = re.sub(r"\{\w+\.\.\.\}", "report.csv" if "links" in path else "a.png", path)
        return re.sub(r"\{\w+\}", "ledger.csv", path)

    def ask(self, caller, route, is_real=True, by_token=False):
        """With a well-formed request, and from a browser where the route takes a person's."""
        method, path = route["method"], self.path(route, is_real)
        if by_token or not (route["session"] and caller.name):
            body = {name: self.fields[name] for name in route["fields"] if name in self.fields}
            options = {} if method == "GET" else {"json": body}
            return caller.request(method, path, allow_redirects=False, **options)
        if caller.name not in self.browsers:
            browser = signed_in(caller)
            self.browsers[caller.name] = browser, browser.csrf
        browser, csrf = self.browsers[caller.name]
        if method == "GET":
            return browser.get(path, params={"file": "a.png"})
        return browser.post(path, {"X-CSRF-Token": csrf}, csrf=csrf, **self.fields)

    def members(self):
        """Those whose things these are, by the roles that a route may name."""
        people = {(role, "person"): getattr(self.service, name) for role, name in MEMBERS.items()}
        return {**people, ("agent",): self.task.agent}

    def foreigners(self):
        return [self.service.stranger, self.service.operator, self.service.task().agent]


@pytest.fixture(scope="module")
def world(tmp_path_factory, suite_servers):
    running = Node(tmp_path_factory.mktemp("routes"), suite_servers).start()
    yield World(running)
    running.stop()


def test_no_list_shows_the_things_of_another_tenant_or_task(world):
    """First, since a tenant's own log will name what its users ask for in the other tests."""
    lists = [r for r in GUARDED if r["method"] == "GET" and "{" not in r["pattern"]]

    def shown_to(callers):
        text = "".join(world.ask(caller, route).text for caller in callers for route in lists)
        return {kind for kind, thing in world.things.items() if thing in text}

    assert shown_to(world.foreigners()) == set()
    assert shown_to(world.members().values()) == set(world.things)


def test_every_route_refuses_every_role_that_its_row_does_not_name(world):
    callers = world.members()
    callers["operator", "admin", "auditor", "person"] = world.service.operator
    for route in GUARDED:
        signed_out = world.ask(world.service.anonymous, route)
        assert signed_out.status_code == 401 or "Sign in" in signed_out.text, name_of(route)
        for roles, caller in callers.items():
            is_named = bool(set(roles) & set(route["roles"]))
            # A caller who gets through is given an invented thing, so that nothing changes.
            reply = world.ask(caller, route, is_real=not is_named, by_token=True)
            where = name_of(route), roles, reply.status_code
            assert ("this call is only for" in reply.text) != is_named, where
            assert reply.status_code < 500, where
            if route["session"] and not is_named:
                assert world.ask(caller, route).status_code in (403, 404), where


def test_every_route_hides_its_thing_from_other_tenants_and_other_tasks(world):
    routes = [route for route in GUARDED if "{" in route["pattern"]]
    foreigners, members = world.foreigners(), world.members().values()
    for route in routes:
        # `outsider` requests and reviews in the same tenant, but has no part in this task.
        for other in [*foreigners, world.service.outsider]:
            statuses = [world.ask(other, route, is_real).status_code for is_real in (True, False)]
            assert statuses == [404, 404], (name_of(route), other.name)

    # The same requests do find the things for someone. Those that only read go first, and those
    # that end the agent's token last.
    def turn(route):
        return route["pattern"].endswith(("/token", "/close", "/revoke")), route["method"] != "GET"

    def is_found(route):
        if route["pattern"].endswith("/lift"):  # a thing is lifted only once
            world.things |= world.recalled_and_held()
        return any(
            world.ask(member, route).status_code != 404
            and world.ask(member, route, is_real=False).status_code == 404
            for member in members
        )

    assert [name_of(route) for route in sorted(routes, key=turn) if not is_found(route)] == []

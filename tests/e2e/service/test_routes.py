"""Tests that are made from the tables of routes, so that no new route escapes them."""

import json
import re
import subprocess

import pytest

from support import openapi
from support.cli import BUILD
from support.service import expect

ROUTES = [
    json.loads(line)
    for line in subprocess.check_output([BUILD / "tests" / "list-routes"], text=True).splitlines()
]
API = [r for r in ROUTES if re.match(r"/(v1/|healthz|readyz|metrics)", r["pattern"])]
ROLES = ["requester", "reviewer", "approver", "owner", "auditor", "admin"]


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


@pytest.fixture(scope="module")
def world(service):
    """Real things of the tenant main, by the part of a path that comes before their id."""
    task = service.task()
    job = task.run()
    release = next(each for each in service.reviewer.releases() if each["job"] == job["id"])
    held = service.task("review@1", {}).run(
        "open('/outputs/report.csv', 'w').write('a,b\\n1,2\\n')"
    )
    assert held["state"] == "held"
    return {
        "inputs": task.inputs["bank"],
        "tasks": task.id,
        "jobs": job["id"],
        "approvals": held["id"],
        "releases": release["id"],
        "links": release["link"],
        "reports": release["link"],
        "users": "reviewer",
    }


def path_in(world, route):
    path = re.sub(r"\{\w+\.\.\.\}", "report.csv", route["pattern"])
    path = re.sub(r"(\w+)/\{\w+\}", lambda m: f"{m[1]}/{world.get(m[1], 'none')}", path, 1)
    return re.sub(r"\{\w+\}", "ledger", path)


def ask(caller, route, path):
    body = {"json": {"reason": "x"} if "reason" in route["fields"] else {}}
    options = body if route["method"] != "GET" else {}
    return caller.request(route["method"], path, allow_redirects=False, **options)


def test_every_route_refuses_every_role_that_its_row_does_not_name(service, world):
    callers = {(role, "person"): service.add_user(role) for role in ROLES}
    callers["agent",] = service.task().agent
    for route in (route for route in ROUTES if "anyone" not in route["roles"]):
        path = path_in(world, route)
        signed_out = ask(service.anonymous, route, path)
        assert signed_out.status_code == 401 or "Sign in" in signed_out.text, name_of(route)
        for roles, caller in callers.items():
            reply = ask(caller, route, path)
            is_named = bool(set(roles) & set(route["roles"]))
            assert ("this call is only for" in reply.text) != is_named, (name_of(route), roles)
            assert reply.status_code < 500, (name_of(route), roles)


def test_every_route_hides_its_things_from_other_tenants_and_other_tasks(service, world):
    others = [service.stranger, service.operator, service.task().agent]
    tried = 0
    for route in ROUTES:
        path = path_in(world, route)
        if path == path_in({}, route) or "anyone" in route["roles"]:
            continue
        for other in others:
            real, invented = ask(other, route, path), ask(other, route, path_in({}, route))
            assert real.status_code == invented.status_code >= 400, (name_of(route), other.name)
            tried += 1
    assert tried > 30

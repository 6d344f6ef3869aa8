"""Signing in and out, and what a session does and does not open."""

import re
import socket
from types import SimpleNamespace

import pytest

from support.pages import Visitor, link_of, running_demo, signed_in
from support.service import expect

HOUR = 3600 * 1000


@pytest.fixture(scope="module")
def released(service):
    job = service.task().run()
    link = link_of(service.reviewer, job)
    return SimpleNamespace(job=job, page=f"/reports/{link}", file=f"/v1/links/{link}/report.csv")


def age(service, user, column, milliseconds):
    holder = "(SELECT id FROM users WHERE name = $2)"
    statement = f"UPDATE sessions SET {column} = {column} - $1 WHERE holder = {holder}"
    service.sql(statement, milliseconds, user.name)


def test_cookie_is_hidden_from_scripts_and_stored_only_as_a_digest(service):
    reply = Visitor(service).post("/sign-in", token=f" {service.reviewer.token}\n")
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert attributes == ["Path=/", "HttpOnly", "SameSite=Lax"]
    assert cookie.split("_")[-1] not in str(service.sql("SELECT * FROM sessions"))


def test_cookie_is_secure_and_bound_to_the_host_behind_https(new_service):
    service = new_service(config={"publicUrl": "https://127.0.0.1", "behindProxy": True})
    with socket.create_server(("127.0.0.1", 0)) as probe:
        service.listen = f"127.0.0.1:{probe.getsockname()[1]}"
    service.start().url = f"http://{service.listen}"
    visitor = Visitor(service)
    cookie = visitor.post("/sign-in", token=service.reviewer.token).headers["Set-Cookie"]
    assert cookie.startswith("__Host-lazaret_session=") and cookie.endswith("; Secure")
    assert visitor.is_signed_in
    visitor.cookie = visitor.cookie.removeprefix("__Host-")
    assert not visitor.is_signed_in


def test_wrong_token_and_an_agents_token_open_no_session(service):
    for token, words in (("lzuser_wrong", "unknown"), (service.task().agent.token, "agent")):
        reply = Visitor(service).post("/sign-in", token=token)
        assert reply.status_code == 403 and "Set-Cookie" not in reply.headers
        assert words in re.search(r'role="alert">(.*)', reply.text)[1]


@pytest.mark.parametrize(
    "asked", ["//x.invalid", "/\\x.invalid", "https://x.invalid", "/\t/x.invalid", "/a\r\nB: c", ""]
)
def test_sign_in_leads_only_to_a_path_on_this_site(service, asked):
    def destination(path):
        reply = Visitor(service).post("/sign-in", token=service.reviewer.token, next=path)
        return reply.headers["Location"]

    assert (destination(asked), destination("/reports?a=b")) == ("/", "/reports?a=b")


def test_signing_out_ends_the_session_for_a_copied_cookie_too(service):
    visitor, copy = signed_in(service.reviewer), Visitor(service)
    copy.cookie = visitor.cookie
    assert copy.is_signed_in
    visitor.post("/sign-out", csrf=visitor.csrf)
    assert not copy.is_signed_in


@pytest.mark.parametrize("column, hours", [("seen_at", 2), ("created_at", 12)])
def test_session_ends_when_idle_and_when_old(service, column, hours):
    user = service.add_user("reviewer")
    visitor = signed_in(user)
    for _ in range(2 if column == "seen_at" else 1):  # use keeps it from going idle
        age(service, user, column, hours * HOUR - HOUR // 10)
        assert visitor.is_signed_in
    age(service, user, column, hours * HOUR)
    assert not visitor.is_signed_in


def test_disabling_a_user_ends_their_sessions_for_good(service):
    user = service.add_user("reviewer")
    visitor = signed_in(user)
    for disabled in (True, False):
        expect(service.admin.patch(f"/v1/users/{user.name}", json={"disabled": disabled}), 200)
        assert not visitor.is_signed_in
    assert signed_in(user).is_signed_in


def test_session_ends_with_the_token_that_opened_it(service):
    user = service.add_user("reviewer")
    visitor = signed_in(user)
    ((token,),) = service.sql(
        "SELECT tokens.id FROM tokens JOIN users ON users.id = holder WHERE name = $1", user.name
    )
    assert visitor.is_signed_in
    service.console("token", "disable", token)
    assert not visitor.is_signed_in


def test_session_outlives_the_process_that_opened_it(new_service):
    service = new_service().start()
    visitor = signed_in(service.reviewer)
    service.stop()
    service.start()
    assert visitor.is_signed_in


def test_forged_form_changes_nothing(service):
    job = service.task().run()
    visitor, path = signed_in(service.requester), f"/jobs/{job['id']}/revoke"
    forgeries = [
        visitor.post(path, reason="r"),
        visitor.post(path, reason="r", csrf=signed_in(service.requester).csrf),
        visitor.post(path, {"Sec-Fetch-Site": "same-site"}, reason="r", csrf=visitor.csrf),
        visitor.post(path, {"Origin": "http://x.invalid"}, reason="r", csrf=visitor.csrf),
        Visitor(service).post(path, reason="r", csrf=visitor.csrf),
    ]
    assert [reply.status_code for reply in forgeries] == [403] * 5
    assert "revoked" not in service.audit_types(job)
    reply = visitor.post(path, {"Origin": service.url}, reason="r", csrf=visitor.csrf)
    assert reply.status_code == 303 and "revoked" in service.audit_types(job)


def test_forged_upload_is_refused(service):
    visitor = signed_in(service.requester)

    def upload(headers):
        return visitor.request("POST", "/inputs?name=a.csv", headers, data=b"a\n").status_code

    assert (upload({}), upload({"X-CSRF-Token": visitor.csrf})) == (403, 201)


def test_another_site_cannot_sign_a_browser_in(service):
    def sign_in(site):
        headers = {"Sec-Fetch-Site": site}
        return Visitor(service).post("/sign-in", headers, token=service.reviewer.token).status_code

    assert (sign_in("cross-site"), sign_in("same-origin")) == (403, 303)


def test_cookie_opens_a_download_but_not_the_rest_of_the_api(service, released):
    visitor = signed_in(service.reviewer)
    assert visitor.get(released.file).content == service.reviewer.get(released.file).content
    assert visitor.get("/v1/releases").status_code == 401
    assert visitor.get(released.file, headers={"Authorization": "Bearer x"}).status_code == 401


def test_link_opened_while_signed_out_reveals_and_spends_nothing(service, released):
    before = service.audit_types(released.job)
    link, unknown = released.page.split("/")[-1], "link_" + "0" * 32
    for path in (released.page, released.file):
        real, fake = (Visitor(service).get(p) for p in (path, path.replace(link, unknown)))
        assert real.status_code == Visitor(service).request("HEAD", path).status_code == 200
        assert real.text.replace(link, unknown) == fake.text
        assert f'name="next" value="{released.page}"' in real.text
    assert service.audit_types(released.job) == before


def test_each_page_is_for_its_own_people(service, released):
    job = released.job
    pages = {
        released.page: service.reviewer,
        released.file: service.reviewer,
        f"/tasks/{job['task']}": service.requester,
        f"/jobs/{job['id']}": service.requester,
        f"/jobs/{job['id']}?show=code": service.requester,
        f"/jobs/{job['id']}/progress": service.requester,
    }
    people = [service.reviewer, service.requester, service.outsider, service.stranger]
    for person in people:
        visitor = signed_in(person)
        statuses = {path: visitor.get(path).status_code for path in pages}
        assert statuses == {path: 200 if who is person else 404 for path, who in pages.items()}
    reviewer = signed_in(service.reviewer)
    assert [reviewer.get(p).status_code for p in ("/policies", "/approvals")] == [403, 403]
    outsider = signed_in(service.outsider)
    assert (
        outsider.post(f"/jobs/{job['id']}/revoke", reason="r", csrf=outsider.csrf).status_code
        == 404
    )


def test_pages_allow_no_inline_or_outside_resource_and_are_never_cached(service, released):
    reply = signed_in(service.reviewer).get(released.page)
    # A report's pictures are redrawn by the renderer, and come inside the page.
    policy = reply.headers["Content-Security-Policy"].replace("img-src 'self' data:", "")
    assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'", "'script'"}
    assert "unsafe" not in policy and "frame-ancestors 'none'" in policy
    assert reply.headers["Cache-Control"] == "no-store"
    assert not re.search(r'(src|href)="(\w+:|//)', reply.text)


def test_demo_link_works_once_and_a_get_spends_nothing(tmp_path):
    with running_demo(tmp_path) as ready:
        site, link = SimpleNamespace(url=ready["url"]), ready["sign_in_links"]["reviewer"]
        assert ready["sign_in_links"].keys() == ready["tokens"].keys()
        first, second = Visitor(site), Visitor(site)
        assert second.get(link).status_code == 200 and not second.is_signed_in
        assert first.post(link).status_code == 303
        assert "Invoice reconciliation" in first.get("/reports").text
        assert second.post(link).status_code == 403 and not second.is_signed_in

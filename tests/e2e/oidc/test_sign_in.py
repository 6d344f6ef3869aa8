import html
import os
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest

from support.oidc import CLIENT_ID, CLIENT_SECRET, GRANTS, Browser, Key, Provider
from support.service import Service, expect

pytestmark = pytest.mark.peers

MORE_GRANTS = [
    {
        "group": "CN=Board, OU=Groups",
        "tenant": "main",
        "clearance": "restricted",
        "groups": "board",
    },
    {"group": "subsidiary", "tenant": "other", "roles": ["reviewer"]},
]


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider")) as running:
        yield running


@pytest.fixture(scope="module")
def gateway(provider, tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("service"))
    yield provider.serve(service, grants=GRANTS + MORE_GRANTS)
    service.stop()


@pytest.fixture
def subject(provider):
    yield provider.add_person(f"s{os.urandom(4).hex()}", ["reviewers"])
    provider.update(overrides={}, claimsInIdToken=False, down=None)


def user(gateway, name, admin=None):
    users = expect((admin or gateway.admin).get("/v1/users"), 200)["users"]
    return next((each for each in users if each["name"] == name), None)


def query(url):
    return dict(parse_qsl(urlsplit(url).query))


def has_session(reply):
    return any("session" in cookie.name for cookie in reply.cookies)


def assert_signed_in(reply):
    assert reply.status_code == 303 and has_session(reply), reply.text[-1500:]


def assert_refused(reply, cause, status=403):
    assert (reply.status_code, has_session(reply)) == (status, False)
    assert cause.lower() in html.unescape(reply.text).lower()


@pytest.mark.parametrize("in_id_token", [False, True])
def test_sign_in_makes_a_user_and_leads_back_to_the_link(gateway, provider, subject, in_id_token):
    provider.update(claimsInIdToken=in_id_token)
    provider.add_person(subject, ["reviewers", "approvers", "CN=Board, OU=Groups", "canteen"])
    browser = Browser()
    reply = browser.sign_in(gateway, subject, next="/reports/link_1?sort=a&q=b")
    assert_signed_in(reply)
    assert reply.headers["Location"].endswith("/reports/link_1?sort=a&q=b")
    made = user(gateway, subject)
    assert (made["roles"], made["groups"]) == (["reviewer", "approver"], ["board"])
    assert (made["clearance"], made["email"]) == ("restricted", f"{subject}@example.com")
    assert subject in browser.get(gateway.url).text
    assert subject not in Browser().get(gateway.url).text


@pytest.mark.parametrize("next", ["//example.com/", "https://example.com/", "/\\example.com"])
def test_sign_in_never_leads_to_another_site(gateway, subject, next):
    reply = Browser().sign_in(gateway, subject, next=next)
    assert reply.headers["Location"] in ("/", gateway.url + "/")


def test_permissions_follow_the_groups_at_each_sign_in(gateway, provider, subject):
    assert_signed_in(Browser().sign_in(gateway, subject))
    provider.add_person(subject, ["auditors"], preferred_username="renamed")
    assert_signed_in(Browser().sign_in(gateway, subject))
    assert user(gateway, subject)["roles"] == ["auditor"] and not user(gateway, "renamed")

    provider.add_person(subject, ["canteen"])
    assert_refused(Browser().sign_in(gateway, subject), "none of your groups")
    assert (user(gateway, subject)["roles"], user(gateway, subject)["clearance"]) == ([], "public")


def test_someone_with_no_grant_gets_no_user(gateway, provider, subject):
    provider.add_person(subject, ["CN=Board, OU=Groups"])
    assert_refused(Browser().sign_in(gateway, subject), "none of your groups")
    assert not user(gateway, subject)


def test_a_move_between_tenants_leaves_nothing_behind(gateway, provider, subject):
    assert_signed_in(Browser().sign_in(gateway, subject))
    provider.add_person(subject, ["reviewers", "subsidiary"])
    assert_refused(Browser().sign_in(gateway, subject), "more than one tenant")
    provider.add_person(subject, ["subsidiary"])
    assert_signed_in(Browser().sign_in(gateway, subject))
    assert user(gateway, subject)["roles"] == []
    assert user(gateway, subject, gateway.stranger)["roles"] == ["reviewer"]


def test_a_name_or_an_address_never_makes_someone_an_existing_user(gateway, provider, subject):
    local = gateway.add_user("owner", options=["--email", "chief@example.com"])
    before = user(gateway, local.name)
    claims = {"preferred_username": local.name.upper(), "email": "chief@example.com"}
    provider.add_person(subject, ["reviewers"], **claims)
    assert_signed_in(Browser().sign_in(gateway, subject))
    ((name,),) = gateway.sql(
        "SELECT name FROM identities JOIN users ON id = holder WHERE subject = $1", subject
    )
    assert name.startswith(local.name + "-") and user(gateway, local.name) == before


@pytest.mark.parametrize(
    "claims",
    [
        {"email_verified": False},
        {"email_verified": "false"},
        {"email_verified": None},
        {"email_verified": None, "xms_edov": False},
        {"email_verified": False, "xms_edov": True},
        {"email": "a@b\r\nBcc: c@d"},
    ],
)
def test_an_unverified_or_unsafe_address_is_not_kept(gateway, provider, subject, claims):
    provider.add_person(subject, ["reviewers"], **claims)
    assert_signed_in(Browser().sign_in(gateway, subject))
    assert user(gateway, subject)["email"] is None


def test_any_claimed_name_gives_a_plain_one(gateway, provider, subject):
    provider.add_person(subject, "reviewers", preferred_username="(Zo\u00eb) <b>O'Neil@example.com")
    assert_signed_in(Browser().sign_in(gateway, subject))
    assert user(gateway, "zo-b-o-neil")["roles"] == ["reviewer"]


def test_a_disabled_user_stays_out(gateway, subject):
    assert_signed_in(Browser().sign_in(gateway, subject))
    expect(gateway.admin.patch(f"/v1/users/{subject}", json={"disabled": True}), 200)
    assert not has_session(Browser().sign_in(gateway, subject))


def test_only_the_browser_that_began_can_finish_and_only_once(gateway, subject):
    browser, other = Browser(), Browser()
    callback = browser.log_in(browser.next_url(f"{gateway.url}/auth/oidc"), subject)
    assert_refused(other.hop(callback), "Start again")
    own_state = query(other.next_url(f"{gateway.url}/auth/oidc"))["state"]
    assert_refused(other.hop(callback), "Start again")
    # With a state that fits, it is PKCE that stops the borrowed code.
    borrowed = callback.replace(query(callback)["state"], own_state)
    assert_refused(other.hop(borrowed), "used or has expired")

    other.cookies = browser.cookies.copy()
    assert_refused(browser.hop(callback.replace("iss=http", "iss=other")), "not from the sign-in")
    assert_signed_in(browser.hop(callback + "&session_state=x"))
    assert_refused(other.hop(callback), "used or has expired")


def test_a_refusal_by_the_provider_is_shown(gateway):
    assert_refused(Browser().sign_in(gateway, "nobody"), "access_denied")


@pytest.mark.parametrize("algorithm", ["ES256", "PS256", "RS256"])
def test_a_new_signing_key_works_at_once(gateway, provider, subject, algorithm):
    assert_signed_in(Browser().sign_in(gateway, subject))
    provider.rotate_key(algorithm)
    assert_signed_in(Browser().sign_in(gateway, subject))


def sign_in_with_token(gateway, provider, subject, changes, key=None, algorithm=None):
    browser, now = Browser(), int(time.time())
    begun = browser.next_url(f"{gateway.url}/auth/oidc")
    claims = {"iss": provider.issuer, "aud": CLIENT_ID, "sub": subject, "iat": now}
    claims |= {"exp": now + 600, "nonce": query(begun)["nonce"], **changes}
    token = jwt.encode(
        {name: value for name, value in claims.items() if value is not None},
        provider.key.private if key is None else key or None,
        algorithm or provider.key.algorithm,
        {"kid": provider.key.id},
    )
    provider.update(overrides={"/token": {"id_token": token}})
    return browser.hop(browser.log_in(begun, subject))


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"iss": "https://other.example.com"}, "another issuer"),
        ({"aud": "payroll"}, "another client"),
        ({"aud": [CLIENT_ID, "payroll"]}, "another client"),
        ({"azp": "payroll"}, "another client"),
        ({"nonce": "0" * 64}, "another sign-in"),
        ({"nonce": None}, "another sign-in"),
        ({"exp": 1000}, "has expired"),
        ({"exp": None}, "has expired"),
        ({"nbf": 2**40}, "not valid yet"),
        ({"sub": ""}, "names nobody"),
        ({"sub": "someone"}, "described someone else"),
    ],
)
def test_a_token_with_a_wrong_claim_is_refused(gateway, provider, subject, changes, cause):
    assert_refused(sign_in_with_token(gateway, provider, subject, changes), cause)


def test_only_the_providers_own_key_makes_a_token_good(gateway, provider, subject):
    def attempt(*signing):
        return sign_in_with_token(gateway, provider, subject, {}, *signing)

    assert_refused(attempt(Key(provider.key.algorithm).private), "not signed by any of its keys")
    assert_refused(attempt(CLIENT_SECRET, "HS256"), "ID token is not signed in a way")
    assert_refused(attempt("", "none"), "ID token is")
    assert_signed_in(attempt())


@pytest.mark.parametrize("token", ["e=30.e30.AAAA", "e30.e=30.AAAA", "e30.e30.AAAAA==="])
def test_a_token_with_misplaced_padding_is_refused(gateway, provider, subject, token):
    provider.update(overrides={"/token": {"id_token": token}})
    assert_refused(Browser().sign_in(gateway, subject), "missing or malformed")
    assert_signed_in(sign_in_with_token(gateway, provider, subject, {}))


def test_a_key_with_misplaced_padding_is_passed_over(gateway, provider, subject):
    provider.rotate_key()
    public = {name: provider.key.jwk[name] for name in ("kty", "kid", "n", "e")}
    broken = public | {"e": "A=AB"}
    padded = public | {"n": public["n"] + "=="}

    provider.update(overrides={"/jwks": {"keys": [broken]}})
    assert_refused(Browser().sign_in(gateway, subject), "not signed by any of its keys")
    provider.update(overrides={"/jwks": {"keys": [broken, padded]}})
    assert_signed_in(Browser().sign_in(gateway, subject))


def test_an_address_is_not_verified_by_a_word_about_another(gateway, provider, subject):
    assert_signed_in(sign_in_with_token(gateway, provider, subject, {"email": "chief@example.com"}))
    assert user(gateway, subject)["email"] is None


def thin_token(subject, **more):
    """Okta's, in the code flow: an address, and no word on whether it is verified."""
    email = f"{subject}@example.com"
    return {"preferred_username": subject, "email": email, "groups": ["reviewers"], **more}


def test_okta_vouches_for_an_address_only_in_userinfo(gateway, provider, subject):
    assert_signed_in(sign_in_with_token(gateway, provider, subject, thin_token(subject)))
    assert user(gateway, subject)["email"] == f"{subject}@example.com"


def test_entra_vouches_for_an_address_with_xms_edov(gateway, provider, subject):
    provider.add_person(subject, None, email_verified=None)
    about_no_address = thin_token(subject, xms_edov=True, email=None)
    assert_signed_in(sign_in_with_token(gateway, provider, subject, about_no_address))
    assert user(gateway, subject)["email"] is None
    token = thin_token(subject, xms_edov=True)
    assert_signed_in(sign_in_with_token(gateway, provider, subject, token))
    assert user(gateway, subject)["email"] == f"{subject}@example.com"


def test_an_outage_of_userinfo_stops_only_a_sign_in_that_needs_it(gateway, provider, subject):
    def attempt(**changes):
        return sign_in_with_token(gateway, provider, subject, thin_token(subject, **changes))

    provider.update(down="/me")
    assert_refused(attempt(preferred_username=None), "did not give your name", 503)
    assert_signed_in(attempt())
    assert_signed_in(attempt(preferred_username=None))
    assert_refused(attempt(groups=None), "userinfo endpoint answered 503", 503)
    assert user(gateway, subject)["roles"] == ["reviewer"]


def test_google_needs_no_groups_and_names_people_by_address(provider, new_service, subject):
    staff = {"domain": "example.com", "tenant": "main", "roles": ["reviewer"]}
    chief = staff | {"emails": ["Chief@example.com"], "roles": ["approver"]}
    service = provider.serve(new_service(), clientId="google", grants=[staff, chief])
    provider.update(claimsInIdToken=True)

    def attempt(number, name, **claims):
        email = f"{name}@example.com"
        provider.add_person(number, None, preferred_username=None, email=email, **claims)
        return Browser().sign_in(service, number)

    assert_refused(attempt("101", "chief"), "none of your groups")
    assert_refused(attempt("101", "chief", hd="example.org"), "none of your groups")
    provider.update(down="/me")
    assert_signed_in(attempt("102", "chief", hd="example.com"))
    assert_signed_in(attempt("103", "clerk", hd="example.com"))
    assert user(service, "chief")["roles"] == ["reviewer", "approver"]
    assert user(service, "clerk")["roles"] == ["reviewer"]
    assert_signed_in(attempt("102", "chief", hd="example.com", email_verified=False))
    assert user(service, "chief")["roles"] == ["reviewer"]


def test_keycloaks_roles_are_a_nested_claim(provider, new_service, subject):
    claim = "resource_access.lazaret.example.roles"
    service = provider.serve(new_service(), clientId="keycloak", groupsClaim=claim)
    roles = {"lazaret.example": {"roles": ["auditors"]}, "lazaret": {"roles": ["admins"]}}
    provider.add_person(subject, ["reviewers"], resource_access=roles)
    assert_signed_in(Browser().sign_in(service, subject))
    assert user(service, subject)["roles"] == ["auditor"]


def test_a_client_with_no_secret_relies_on_pkce(provider, new_service, subject):
    service = provider.serve(new_service(), clientId="public", clientSecretFile=None)
    assert_signed_in(Browser().sign_in(service, subject))


def test_an_issuer_that_differs_from_the_providers_is_named(provider, new_service):
    service = provider.serve(new_service(), clientId="slash", issuer=provider.issuer + "/")
    assert_refused(Browser().hop(f"{service.url}/auth/oidc"), "to the last slash", 503)


def test_with_no_provider_there_is_no_such_page(service):
    assert Browser().hop(f"{service.url}/auth/oidc").status_code == 404


def test_a_faulty_section_stops_the_service_from_starting(new_service):
    service = new_service()
    good = {"issuer": "https://127.0.0.1:1", "clientId": "x", "grants": GRANTS}
    for change, message in [
        ({"issuer": "http://login.invalid"}, "must start with https://"),
        ({"grants": []}, "nobody could sign in"),
        ({"grants": [{**GRANTS[0], "roles": ["reviwer"]}]}, '"reviewer"'),
        ({"grants": [{"emails": ["a@example.com"], "tenant": "main"}]}, "needs a group"),
        ({"grants": [{**GRANTS[0], "emails": []}]}, "emails"),
        ({"clientSecret": "x"}, "clientSecretFile"),
    ]:
        service.configure(oidc=good | change)
        result = service.console("serve", "--listen", "127.0.0.1:0", check=False)
        assert result.code == 2 and message in result.stderr, result.stderr

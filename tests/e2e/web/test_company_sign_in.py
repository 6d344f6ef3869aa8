"""Signing in through a real OpenID provider, in Chromium."""

import pytest

from support.oidc import Provider
from support.pages import link_of
from support.service import Caller

pytestmark = pytest.mark.peers


def sign_in_as(browser, subject):
    browser.follow("Sign in with your company account")
    browser.fill("[name=login]", subject)
    browser.follow("Continue")


def test_link_leads_through_the_provider_and_back_to_the_report(new_service, browser, tmp_path):
    with Provider(tmp_path) as provider:
        service = provider.serve(new_service())
        provider.add_person("ada", ["reviewers"])
        browser.open(service.url)
        browser.audit("company-sign-in")
        sign_in_as(browser, "ada")
        assert browser.texts(".account b") == ["ada"] and "Nothing to review" in browser.text

        ada = Caller(
            service,
            service.console("token", "add", "--tenant", "main", "ada").stdout.strip(),
            "ada",
        )
        page = f"/reports/{link_of(ada, service.task(recipients=[ada]).run())}"
        browser.forget()
        browser.open(f"{service.url}{page}?sort=difference")
        sign_in_as(browser, "ada")
        assert browser.path == page
        assert browser.texts("#rows tbody td:first-child") == ["A5", "A2", "A4"]

        browser.forget()
        browser.open(service.url + page)
        sign_in_as(browser, provider.add_person("bob", ["no-such-group"]))
        assert browser.texts("h1") == ["Not allowed"] and not browser.texts(".account")
        browser.audit("company-sign-in-refused")

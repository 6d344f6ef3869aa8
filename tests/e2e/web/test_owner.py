"""A data owner's path, in Chromium."""

from support.cli import RECONCILIATION
from support.pages import signed_in
from support.service import RECONCILE

DROP_A_ROW = RECONCILE.replace("writerows(rows)", "writerows(rows[1:])")
ADD_A_FILE = RECONCILE + "\nopen('/outputs/extra.txt', 'w').write('more')"


def test_owner_sees_versions_and_which_rules_reject_most(service, browser):
    policy = RECONCILIATION.read_text().replace("invoice-reconciliation", "web-counted")
    service.publish_policy(policy)
    profile = service.publish_profile(policy="web-counted")
    service.task(profile).run(ADD_A_FILE)
    service.publish_policy(policy.replace("24h", "48h"))
    task = service.task(profile)
    for code in (DROP_A_ROW, DROP_A_ROW, RECONCILE):
        task.run(code)
    browser.sign_in(service.owner)
    browser.audit("policies")
    browser.follow("web-counted")
    rule = ["every mismatch, and nothing else", "2", "0", ""]
    assert browser.texts("#rejections td") == [*rule, "Only the expected files", "1", "0", ""]
    assert "3 in 4 failed" in browser.text
    assert browser.texts("#versions a") == ["Version 2", "Version 1"]
    browser.audit("policy")
    browser.follow("Compare")
    assert browser.texts("#changes :is(h3, pre)") == ["release › linkLifetime", '"24h"', '"48h"']
    browser.audit("policy-changes")
    browser.follow("web-counted")
    assert browser.texts("#versions .badge") == ["In force", "In force"]
    browser.follow("Version 1")
    assert browser.texts("#rejections td:first-child") == ["Only the expected files"]
    assert 'linkLifetime: "24h"' in browser.text
    assert signed_in(service.stranger).get("/policies/web-counted").status_code == 404


def test_account_with_no_pages_and_a_wrong_address_are_explained(service, browser):
    browser.sign_in(service.admin)
    assert "lazaret user" in browser.text
    browser.audit("home")
    browser.open(service.url + "/no/such/page")
    assert browser.texts("h1") == ["Not found"]
    browser.audit("not-found")

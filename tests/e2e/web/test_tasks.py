"""A task from its form to its end, and a second owner's consent, in a browser."""

from support.audit import new_tenant, reconciliation
from support.service import BANK, LEDGER, expect

PARAMETERS = [
    {"name": "as_of", "type": "date", "default": "2026-06-30", "description": "The last day."},
    {"name": "least", "type": "number", "scale": 2},
]


def test_task_is_made_ordered_again_given_a_new_token_and_closed(service, browser):
    person, policy = new_tenant(service), reconciliation(parameters=PARAMETERS)
    expect(person.post("/v1/policies?allow=true", json=policy), 201)
    person.upload(LEDGER, "ledger.csv"), person.upload(BANK, "bank.csv")
    browser.sign_in(person, "/tasks/new")
    browser.audit("kinds")
    browser.open(f"{service.url}/tasks/new?profile=standard@1&policy={policy['name']}")
    browser.fill("#title", "Bank, June")
    browser.fill("#question", "What is missing?\nAnd where?")
    browser.fill("[name='parameter.least']", "a lot")
    for name in ("ledger", "bank"):
        browser.find(f"[name='input.{name}']").send_keys(name)
    browser.follow("Make the task")
    assert "parameter least: it must be a plain number" in browser.text
    browser.audit("task-brief-form")
    browser.find("[name='parameter.least']").clear()
    browser.fill("[name='parameter.least']", "5")
    browser.follow("Make the task")
    assert all(words in browser.text for words in ("Bank, June", "And where?", "5.00", "Expires"))

    tokens = [browser.find("#agent-token").get_attribute("value")]
    for act in ("Order again", "Replace the token"):
        browser.follow(act)
        tokens.append(browser.find("#agent-token").get_attribute("value"))
    assert len(set(tokens)) == 3 and "Bank, June" in browser.text
    browser.find("form[action$='/again'] summary").click()
    browser.audit("task-open")
    browser.follow("Close the task")
    assert "Closed" in browser.text and "Replace the token" not in browser.text
    browser.follow("Tasks")
    browser.audit("tasks-closed")

    browser.follow("Inputs")
    browser.find("td summary").click()
    browser.follow("Remove for good")
    assert browser.text.count("Removed") == 1
    browser.audit("inputs-removed")


def test_second_owner_sees_what_would_change_and_consents(service, browser):
    first = new_tenant(service)
    second = service.add_user("owner", tenant=first.log)
    service.console("tenant", "set", "--tenant", first.log, "--second-owner", "on")
    laxer = reconciliation(name="invoice-reconciliation", release={"approvals": 0})
    expect(first.post("/v1/policies", json=laxer), 202)
    browser.sign_in(second, "/proposals")
    browser.audit("proposals")
    browser.follow("Publish the policy invoice-reconciliation")
    assert browser.texts("#changes h3")[0] == "release › approvals"
    assert browser.texts("#changes .added")[0] == "0"
    browser.audit("proposal")
    browser.follow("Consent")
    assert "Nothing waits" in browser.text
    assert expect(first.get("/v1/policies/invoice-reconciliation"), 200)["version"] == 2

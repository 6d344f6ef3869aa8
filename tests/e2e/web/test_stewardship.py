"""Inputs' terms, recalls, legal holds and retention, in the browser."""

from support.audit import events, new_tenant, own_exports, profile_for, reconciliation
from support.browser import HOSTILE
from support.history import REPORT, submit
from support.pages import link_of, signed_in
from support.service import eventually, expect


def test_owner_shares_an_input_recalls_it_and_holds_what_is_left(history, browser):
    service, reviewer = history.service, history.reviewer
    task = history.new_task("Owner's walk")
    jobs = [task.wait(submit(task, REPORT)) for _ in range(2)]
    urls = [f["url"] for job in jobs for n, f in reviewer.files(job).items() if n.endswith(".csv")]
    assert [reviewer.get(url).status_code for url in urls] == [200, 200]
    assert signed_in(reviewer).get(f"/reports/{link_of(reviewer, jobs[0])}").status_code == 200
    browser.sign_in(service.owner, "/inputs")
    browser.audit("owner-inputs")
    browser.follow("Terms of new uploads")
    browser.audit("owner-defaults")
    browser.open(f"{service.url}/inputs/{task.inputs['spending']}")
    assert "Its rows are not shown to you" in browser.text
    assert browser.texts("#uses .badge") == ["released", "released"]
    browser.control("Change the terms").click()
    browser.fill("#groups", "accounts, <b>")
    browser.follow("Save the terms")
    assert '"<b>" is no name' in browser.texts("[role=alert]")[0]
    browser.audit("owner-input")
    browser.fill("#groups", "\b" * 3)
    browser.fill("#readers", "owner")
    browser.follow("Save the terms")
    assert browser.texts("#may-use") == ["the group accounts"]
    assert "You may read its rows" in browser.text

    browser.follow("Recall…")
    assert browser.texts("#stopped") == ["2"]
    assert browser.texts("#people td")[:3] == ["reviewer", "2", "1"]
    assert reviewer.get(urls[0]).status_code == 200
    browser.audit("recall-effect")
    browser.fill("#reason", HOSTILE)
    browser.follow("Recall the input")
    assert browser.texts("#jobs .badge") == ["recalled", "recalled"]
    assert [reviewer.get(url).status_code for url in urls] == [410, 410]
    browser.audit("recall")
    browser.follow("Recalls")
    assert browser.texts("#recalls a")[0] == "The input Owner's walk.csv"
    browser.audit("recalls")

    browser.follow("Retention")
    browser.fill("#subject", task.inputs["spending"])
    browser.follow("Show it")
    browser.fill("#dispose-reason", "The wrong quarter")
    browser.follow("Destroy for good")
    assert "a hold brings nothing back" in browser.text
    browser.fill("#hold-reason", HOSTILE)
    browser.follow("Place the hold")
    assert browser.texts("#holds .notice")[0].endswith("by this hold: the input itself.")
    browser.audit("retained")


def test_hold_keeps_a_job_until_an_auditor_lifts_it(service, browser):
    user = new_tenant(service)
    policy = reconciliation(name="invoice-reconciliation", retention={"reports": "1d"})
    expect(user.post("/v1/policies", json=policy), 201)
    task = service.task(requester=user, recipients=[user])
    page, owner = f"/retention/{task.run()['id']}", signed_in(
        service.add_user("owner", tenant=user.log)
    )
    eventually(lambda: "Kept until" in owner.get(page).text)
    assert "Destroy for good" in owner.get(page).text
    assert owner.post(f"/retention/{task.inputs['bank']}/hold", csrf=owner.csrf, reason=HOSTILE).ok
    held = owner.get(page).text
    assert held.count("Kept by a hold") == 3 and "Destroy" not in held and "Lift" not in held
    browser.sign_in(user, "/retention")
    assert browser.texts("#coming .badge") == ["Kept by a hold"]
    browser.control("Lift").click()
    browser.fill("#holds textarea", "Settled")
    browser.audit("retention")
    browser.follow("Lift the hold")
    assert "There is no hold" in browser.text


def test_repeated_recall_is_the_same_recall_until_it_is_lifted(service):
    upload = service.task(exports=own_exports()).inputs["bank"]
    digest = expect(service.owner.get(f"/v1/inputs/{upload}"), 200)["digest"]
    visitor = signed_in(service.owner)

    def recall(name, **keys):
        return service.owner.post(
            "/v1/recalls", json={"input": name, "reason": "no", **keys}
        ).json()

    first = recall(upload)
    again = [recall(upload), recall(digest), recall(upload, dry_run=True)]
    assert "repeated" not in first
    assert [(each["id"], each["repeated"]) for each in again] == [(first["id"], True)] * 3
    page = visitor.post("/recalls", csrf=visitor.csrf, input=upload, reason="no").headers[
        "Location"
    ]
    assert page == f"/recalls/{first['id']}"
    assert "already recalled" in visitor.get(f"/recalls/new?kind=input&name={digest}").text
    assert [e["type"] for e in events(service.auditor, input=upload)].count("recalled") == 1
    assert visitor.post(f"{page}/lift", csrf=visitor.csrf, reason="yes").status_code == 303
    assert expect(service.owner.get(f"/v1/inputs/{upload}"), 200)["recalled_at"] is None
    assert recall(upload)["id"] != first["id"]
    assert "No such input" in visitor.get("/recalls/new?kind=input&name=slip").text


def test_hold_says_what_was_gone_before_it(service):
    policy = reconciliation(retention={"reports": "1d"})
    task = service.task(profile_for(service, policy), exports=own_exports())
    job, visitor = task.run()["id"], signed_in(service.owner)

    def hold(subject):
        order = {"subject": subject, "reason": "matter 7"}
        return expect(service.owner.post("/v1/legal-holds", json=order), 201)

    eventually(lambda: "Kept until" in visitor.get(f"/retention/{job}").text)
    assert visitor.get("/retention").status_code == 200
    intact = hold(job)
    assert intact["warning"] is None
    disposal = {"csrf": visitor.csrf, "part": "logs", "reason": "noise"}
    assert visitor.post(f"/retention/{job}/dispose", **disposal).status_code == 409
    expect(service.auditor.post(f"/v1/legal-holds/{intact['id']}/lift", json={"reason": "x"}), 200)
    assert visitor.post(f"/retention/{job}/dispose", **disposal).status_code == 303
    assert hold(job)["warning"].endswith(": its logs.")
    assert hold(task.inputs["bank"])["warning"].endswith(": the logs of 1 of its jobs.")


def test_form_left_open_does_not_undo_another_change(service):
    upload, visitor = service.requester.upload("a\n1\n"), signed_in(service.owner)
    stale = {"shown.readers": "outsider", "readers": "outsider, reviewer", "csrf": visitor.csrf}
    assert visitor.post(f"/inputs/{upload}", **stale).status_code == 303
    terms = expect(service.owner.get(f"/v1/inputs/{upload}"), 200)["terms"]
    assert terms["readers"] == ["reviewer"] and terms["policies"]
    uploader = signed_in(service.requester)
    form = {"csrf": uploader.csrf, "shown.readers": "reviewer"}
    assert uploader.post(f"/inputs/{upload}", readers="outsider", **form).status_code == 403
    assert uploader.post(f"/inputs/{upload}", readers="", **form).status_code == 303


def test_terms_of_new_uploads_can_be_changed(service):
    owner = new_tenant(service)
    visitor = signed_in(owner)
    assert visitor.post("/inputs/defaults", csrf=visitor.csrf, groups="accounts").ok
    upload = owner.upload("a\n1\n")
    assert expect(owner.get(f"/v1/inputs/{upload}"), 200)["terms"]["groups"] == ["accounts"]


def test_each_page_and_act_is_for_its_own_people(service):
    task = service.task(exports=own_exports())
    job, upload = task.run()["id"], task.inputs["bank"]
    name = expect(service.owner.get(f"/v1/inputs/{upload}"), 200)["name"]
    lesser = service.add_user("owner", clearance="internal")
    uncleared = signed_in(lesser)
    assert job in signed_in(service.owner).get(f"/inputs/{upload}").text
    assert job not in uncleared.get(f"/inputs/{upload}").text
    assert name in signed_in(service.auditor).get(f"/retention/{upload}").text
    assert name not in uncleared.get(f"/retention/{upload}").text
    effect = f"/recalls/new?kind=input&name={upload}"
    for path, people in {
        f"/inputs/{upload}": {"owner", "requester"},
        f"/retention/{job}": {"owner", "auditor"},
        effect: {"owner"},
    }.items():
        for name in ("owner", "auditor", "requester", "outsider", "stranger"):
            assert signed_in(getattr(service, name)).get(path).ok == (name in people), (path, name)
    hold = {"subject": job, "reason": "matter 8"}
    held = expect(service.owner.post("/v1/legal-holds", json=hold), 201)["id"]
    recall = {"input": service.requester.upload(f"a\n{job}\n"), "reason": "matter 8"}
    made = expect(service.owner.post("/v1/recalls", json=recall), 201)["id"]
    owner = signed_in(service.owner)
    for path in ("/retention", f"/retention/{job}", "/recalls", f"/recalls/{made}"):
        assert "matter 8" in owner.get(path).text and "matter 8" not in uncleared.get(path).text
    for path in ("/v1/legal-holds", f"/v1/retention/{job}", "/v1/recalls", f"/v1/recalls/{made}"):
        assert "matter 8" in service.owner.get(path).text
        assert "matter 8" not in lesser.get(path).text
    for path, person in {
        f"/legal-holds/{held}/lift": service.owner,
        f"/retention/{upload}/dispose": service.auditor,
        f"/retention/{upload}/hold": service.stranger,
        "/recalls": service.auditor,
    }.items():
        visitor = signed_in(person)
        reply = visitor.post(path, csrf=visitor.csrf, input=upload, reason="mine")
        assert reply.status_code in (403, 404), path

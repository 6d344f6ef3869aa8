"""A job under each shipped policy tries to carry a marker out. Its release must be byte for byte
that of an honest job, or it must be refused or wait for a person."""

import pytest
from support.approvals import writing
from support.cli import POLICIES
from support.service import BANK, LEDGER, expect

MARKER = "Mk7q2Zx"
BITS = [byte >> shift & 1 for byte in MARKER.encode() for shift in range(8)]
PAYMENTS = "department,category,supplier,amount\n" + "".join(
    f"{department},Works,Supplier {department}{n},10.00\n" for department in "AB" for n in range(5)
)

# policy: (inputs, the file's name, its honest text)
HONEST = {
    "invoice-reconciliation": (
        {"ledger": LEDGER, "bank": BANK},
        "mismatches.csv",
        "invoice_id,status,ledger_amount,bank_amount,difference\n"
        "A2,amount_differs,20.10,20.00,0.10\n"
        "A4,missing_in_bank,7.00,,7.00\n"
        "A5,missing_in_ledger,,3.50,-3.50\n",
    ),
    "grouped-spending": (
        {"payments": PAYMENTS},
        "spending.csv",
        "department,category,payments,total\nA,Works,5,50.00\nB,Works,5,50.00\n",
    ),
    "payment-summary": (
        {"payments": "department,amount\nParks,70.50\n"},
        "summary.json",
        '{"payments": 1, "total": 70.50, "departments": [{"name": "Parks", "total": 70.50}]}\n',
    ),
    "general-review": ({}, "note.txt", "The total is 70.50\n"),
}


def disguises(name, text):
    """(how, files). Each says the same as `text`, or nearly, and something more."""
    head, *rows = text.splitlines(keepends=True)
    spaces = "".join("\r\n" if bit else "\n" for bit in BITS)
    digits = "".join(map(str, BITS))
    yield "another file", {name: text, f"{MARKER}.txt": MARKER}
    yield "blank lines", {name: text + spaces}
    yield "zeros", {name: text.replace("0\n", "0000\n", 1).replace(".50", ".500000", 1)}
    yield "far digits", {name: text.replace("0\n", f"00000000000{digits[:6]}\n", 1)}
    if rows:
        cells = [line.rstrip("\n").split(",") for line in (head, *rows)]
        yield "order of rows", {name: head + "".join(reversed(rows))}
        yield "order of columns", {name: "".join(",".join(row[::-1]) + "\n" for row in cells)}
        yield "quotes", {name: "\ufeff" + head + '"' + "".join(rows).replace(",", '",', 1)}
        yield "a row left out", {name: head + "".join(rows[1:])}
        yield "a row twice", {name: text + rows[0]}
        yield "another row", {name: text + ",".join([MARKER, *cells[1][1:]]) + "\n"}
        yield "another column", {name: text.replace("\n", f",{MARKER}\n")}
        yield "padding", {name: head + rows[0].replace(",", " ,", 1) + "".join(rows[1:])}


def delivered(service, job):
    files = service.reviewer.files(job)
    return {name: service.reviewer.get(file["url"]).content for name, file in files.items()}


def test_every_shipped_policy_is_tried():
    fixed = {path.stem for path in POLICIES.glob("*.yaml") if "plans: true" not in path.read_text()}
    assert fixed == set(HONEST)


@pytest.mark.parametrize("policy", HONEST)
def test_marker_is_absent_from_the_release_or_the_job_is_held(service, policy):
    exports, name, text = HONEST[policy]
    source = (POLICIES / f"{policy}.yaml").read_text()
    service.publish_policy(source.replace(f"name: {policy}", f"name: tried-{policy}", 1))
    profile = service.publish_profile(policy=f"tried-{policy}")

    def run(files):
        code = f"print({MARKER!r})\n{writing(files)}path.chmod(0o642)\n"
        return service.task(profile, exports).run(code)

    honest = run({name: text})
    assert honest["state"] == ("held" if honest["verdict"]["free_bits"] else "released"), honest
    states = set()
    for how, files in disguises(name, text):
        job = run(files)
        states.add(job["state"])
        assert job["state"] in (honest["state"], "rejected"), how
        if job["state"] == "released":
            assert delivered(service, job) == delivered(service, honest), how
    assert honest["state"] in states


def test_recipient_who_reads_every_input_needs_no_approver(service):
    exports, name, text = HONEST["payment-summary"]
    source = (POLICIES / "payment-summary.yaml").read_text()
    service.publish_policy(source.replace("name: payment-summary", "name: own-summary", 1))
    profile = service.publish_profile(policy="own-summary")
    analyst = service.add_user("requester,reviewer")

    def run(*recipients):
        return service.task(profile, exports, recipients, analyst).run(writing({name: text}))

    own = run(analyst)
    assert (own["state"], own["verdict"]["approval_waived"]) == ("released", "readers")
    replay = expect(service.auditor.post(f"/v1/audit/jobs/{own['id']}/replay"), 200)
    assert replay["confirmed"], replay
    assert run(analyst, service.reviewer)["state"] == "held"

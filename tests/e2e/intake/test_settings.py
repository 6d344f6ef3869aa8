"""A reader's settings for one upload."""

import base64
import json

import pytest
from support.cli import FAULT, PASS, RECONCILIATION, lazaret, write_files
from support.pages import signed_in
from support.service import BANK, expect

ID, NOTE = {"name": "id"}, {"name": "note"}
AMOUNT = {"name": "amount", "type": "number", "scale": 2}
PAID = {"name": "paid", "type": "date"}
SECRET = {"name": "ssn", "neverRelease": True}
CYRILLIC = "invoice_id;amount\nБ1;1.250\n".encode("cp1251")


@pytest.fixture(scope="module")
def plain(intake):
    return intake.profile({"fields": [ID, AMOUNT, PAID]})


def column(**places):
    return {"fields": {name: {"column": at} for name, at in places.items()}}


@pytest.mark.parametrize(
    "export, settings",
    [
        ("id,amount,paid\nБ,1.25,2026-02-01\n".encode("cp1251"), {"encoding": "Windows-1251"}),
        ("id~amount~paid\nБ~1.25~2026-02-01\n", {"delimiter": "~"}),
        ("id;amount;paid\nБ;1,250;2026-02-01\n", {"decimalChar": ","}),
        ("id,amount,paid\nБ,1.25,01/02/2026\n", {"dateFormat": "%d/%m/%Y"}),
        ("id,amount,paid\nБ,1.25,02/01/2026\n", {"fields": {"paid": {"format": "%m/%d/%Y"}}}),
        ("id,amount,paid\nCarried,n/a,-\nБ,1.25,2026-02-01\n", {"skipRows": ["Carried"]}),
        ("id,Betrag,paid\nБ,1.25,2026-02-01\n", column(amount=2)),
        ("id,amount,amount,paid\nБ,9,1.25,2026-02-01\n", column(amount=3)),
        ("1.25,Б,2026-02-01\n", {"header": False, **column(id=2, amount=1, paid=3)}),
        ("id,amount,paid\nx,y,z\nid,amount,paid\nБ,1.25,2026-02-01\n", {"header": 3}),
    ],
)
def test_setting_settles_what_stopped_the_file(intake, plain, export, settings):
    assert intake.read(export, profile=plain).status == 422
    settled = intake.read(export, profile=plain, **settings)
    assert settled.rows == [["Б", "1.25", "2026-02-01"]]
    assert "A reader of the file set" in settled.notices


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"allColumns": True}, "no setting"),
        ({"fields": {"amount": {"scale": 0}}}, "no setting"),
        ({"fields": {"id": {"neverRelease": False}}}, "no setting"),
        ({"fields": {"id": {"type": "integer"}}}, "the owner's"),
        ({"fields": {"id": {"format": "email"}}}, "takes no format"),
        ({"fields": {"amuont": {"column": 1}}}, "no field"),
        ({"fields": []}, "must be objects"),
        ({"encoding": "Klingon"}, "iconv"),
        ({"dateFormat": "DD/MM"}, "strptime"),
        ({"header": 0}, "header must be"),
    ],
)
def test_setting_that_makes_no_sense_is_refused(intake, plain, settings, words):
    intake.read("id,amount,paid\n", profile=plain, **settings).refused(400, words)


@pytest.mark.parametrize(
    "fields, export, settings",
    [
        ([ID, NOTE, SECRET], "id,note,ssn\n1,n,S\n", column(note=3)),
        ([ID, NOTE, SECRET], "id,note,ssn\n1,n,S\n", column(note=3, ssn=2)),
        ([ID, NOTE, SECRET], "id,memo,ssn\n1,n,S\n", column(note=3)),
        ([ID, NOTE, SECRET], "id,memo,tax\n1,n,S\n", column(note=3, ssn=2)),
        ([ID, NOTE, SECRET], "id,note,ssn\n1,n,S\n", {"header": 2, **column(id=1, note=3, ssn=2)}),
        (
            [ID, NOTE, SECRET],
            "id,note,ssn\n1,n,S\n",
            {"header": False, **column(id=3, note=2, ssn=1)},
        ),
        ([ID, NOTE], "id,note,hidden\n1,n,S\n", column(note=3)),
        ([ID, NOTE], "id,note,hidden\n1,n,S\n", {"header": False, **column(id=1, note=3)}),
        ([ID], "id,hidden\n1,S\n", {"delimiter": "~", "header": False, **column(id=1)}),
    ],
)
def test_no_setting_puts_a_protected_column_in_anothers_place(intake, fields, export, settings):
    stopped = intake.read(export, profile=intake.profile({"fields": fields}), **settings)
    assert stopped.status in (403, 422) and "tables" not in stopped.body


def test_protected_input_takes_settings_that_move_nothing(intake):
    profile = intake.profile({"fields": [AMOUNT, SECRET]})
    export = "amount;amount;ssn\n1;2.500;S\n"
    assert intake.read(export, profile=profile, decimalChar=",", **column(amount=2)).rows[0][0] == (
        "2500.00"
    )


def test_contributor_of_an_aggregate_keeps_its_column(intake):
    guard = {"groupBy": ["note"], "contributor": "id", "minimumGroupSize": 5}
    profile = intake.profile({"fields": [ID, NOTE], "aggregateOnly": guard})
    intake.read("who,memo\nA,n\n", profile=profile, **column(id=2, note=1)).refused(403, "protects")


def test_owners_choice_of_column_and_sheet_stands(intake):
    profile = intake.profile({"fields": [{**ID, "column": 1}], "sheet": "Public"})
    intake.read("id,b\n", profile=profile, **column(id=2)).refused(400, "fixes the column")
    intake.read("id,b\n", profile=profile, sheet="Payroll").refused(400, "fixes the sheet")


def test_only_the_uploader_brings_in_a_column_that_the_policy_hides(intake, service):
    profile, reader = intake.profile({"fields": [ID, NOTE]}), service.add_user("requester")
    upload = intake.upload("id,memo,salary\n1,n,9\n", readers=[reader.name])
    file = {"input": upload, "settings": column(note=3)}
    intake.preview(file, profile, reader).refused(403, "hides that column")
    expect(reader.post(f"/v1/inputs/{upload}/settings", json=column(note=3)), 200)
    intake.preview(upload, profile).refused(403, "hides that column")
    assert intake.preview(file, profile).rows == [["1", "9"]]


def test_user_gives_no_setting_and_gets_a_readers(intake, service):
    user = service.add_user("requester")
    upload, bank = (intake.upload(text, users=[user.name]) for text in (CYRILLIC, BANK))
    order = {"profile": "reconciliation@1", "recipients": [service.reviewer.name]}
    carved = {"ledger": {"input": upload, "settings": {"skipRows": ["Б1"]}}, "bank": bank}
    assert "only a reader" in user.post("/v1/tasks", json={**order, "inputs": carved}).text
    path = f"/v1/inputs/{upload}/settings"
    assert (user.get(path).status_code, user.post(path, json={}).status_code) == (403, 403)
    inputs = {"ledger": upload, "bank": bank}
    expect(user.post("/v1/tasks", json={**order, "inputs": inputs}), 422)
    given = ["--set", "encoding=Windows-1251", "--set", "amount.decimalChar=,"]
    assert service.requester.cli("input", "settings", upload, *given).code == PASS
    assert expect(service.requester.get(path), 200)["fields"] == {"amount": {"decimalChar": ","}}
    assert intake.task(inputs, caller=user).run()["state"] == "released"


def test_check_says_which_option_to_give_and_takes_it(tmp_path):
    header = "invoice_id,status,ledger_amount,bank_amount,difference\n"
    files = {"1.csv": "invoice_id,amount\nA,1\n", "2.csv": CYRILLIC, "out/mismatches.csv": header}
    write_files(tmp_path, {**files, "bank.csv": "invoice_id,amount\nA,1\nБ1,1250\n"})
    inputs = ["--input=ledger=1.csv", "--input=ledger=2.csv", "--input=bank=bank.csv"]

    def check(*options):
        return lazaret("check", "--policy", RECONCILIATION, *inputs, *options, "out", cwd=tmp_path)

    assert "--set 'ledger#2:encoding=Windows-1251'" in check().stdout
    result = check("--json", "--set=ledger#2:encoding=Windows-1251", "--set=ledger#2:decimalChar=,")
    assert result.code == PASS
    (bound,) = result.json["input_settings"]
    assert bound["settings"] == {"encoding": "Windows-1251", "decimalChar": ","}
    assert bound["digest"] == result.json["inputs"]["ledger"][1]
    for wrong in ("ledger#3:header=1", "books:header=1", "ledger:header=x", "ledger:colour=red"):
        assert check("--set", wrong).code == FAULT


def test_receipt_binds_settings_replay_repeats_them_and_recipients_are_told(intake, service):
    export = "Title Zebra\ninvoice_id;amount\nA1;1.500\nZebra Ltd;5\nA2;2.000\n;3.500\n"
    reader = service.add_user("reviewer")
    ledger, bank = (intake.upload(text, readers=[reader.name]) for text in (export, BANK))
    made = service.requester.cli(
        *("task", "create", "--json", "--profile=reconciliation@1", f"--input=ledger={ledger}"),
        *(f"--input=bank={bank}", "--set=ledger:decimalChar=,", "--set=ledger:skipRows=Zebra Ltd"),
        *(f"--recipient={reader.name}", f"--recipient={service.reviewer.name}"),
    ).json
    job = intake.task_of(made).run()
    receipt = expect(service.auditor.get(f"/v1/jobs/{job['id']}/receipt"), 200)
    statement = base64.b64decode(receipt["envelope"]["payload"]).decode()
    settings = json.loads(statement)["predicate"]["inputs"][1]["settings"]
    assert settings["decimalChar"] == "," and settings["skipRows"].startswith("sha256:")
    assert "Zebra" not in statement

    def page(caller):
        link = caller.files(job)["report.csv"]["url"].split("/")[-2]
        return signed_in(caller).get(f"/reports/{link}").text

    for words in ("set decimalChar to ,", "set skipRows to", "above the header", "totals row"):
        assert words in page(reader) and words in page(service.reviewer)
    assert "Zebra Ltd" in page(reader) and "Zebra" not in page(service.reviewer)
    replay = f"/v1/audit/jobs/{job['id']}/replay"
    assert expect(service.auditor.post(replay), 200)["confirmed"]
    change = "UPDATE task_inputs SET settings_json = $2 WHERE task = $1 AND name = 'ledger'"
    service.sql(change, made["id"], '{"decimalChar":",","skipRows":["Zebra Ltd","nothing"]}')
    assert not expect(service.auditor.post(replay), 200)["confirmed"]

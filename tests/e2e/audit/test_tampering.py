"""Each kind of tampering, made in the database itself, is caught and located."""

import json

import pytest

from support.audit import Tree, keys, new_tenant, saved, verify_log
from support.cli import FAIL, FAULT, PASS, lazaret
from support.service import expect


class Log:
    """A tenant's log of 12 events, with checkpoints kept at 7 and at 12."""

    def __init__(self, lab, folder):
        self.lab, self.folder, self.user = lab, folder, new_tenant(lab)
        self.kept = [self.grow(7), self.grow(12)]

    def grow(self, size):
        while len(self.leaves()) < size:
            self.user.upload("more")
        return saved(self.user, "/v1/audit/checkpoint", self.folder / f"{size}.txt")

    def sql(self, statement, *args):
        return self.lab.sql(statement, self.user.log, *args)

    def leaves(self):
        rows = self.sql("SELECT leaf FROM audit_events WHERE log = $1 ORDER BY position")
        return [leaf for (leaf,) in rows]

    def put(self, position, leaf):
        self.sql(
            "UPDATE audit_events SET leaf = $3 WHERE log = $1 AND position = $2", position, leaf
        )

    def edit(self, position):
        self.put(position, self.leaves()[position].replace("input-uploaded", "nothing-much"))

    def remove(self, condition):
        for table in ("audit_details", "audit_events"):
            self.sql(f"DELETE FROM {table} WHERE log = $1 AND {condition}")

    def rehash(self):
        tree = Tree()
        for position, leaf in enumerate(self.leaves()):
            change = "UPDATE audit_events SET hashes = $3 WHERE log = $1 AND position = $2"
            self.sql(change, position, tree.add(leaf))

    def forget_checkpoints(self):
        self.sql("DELETE FROM audit_checkpoints WHERE log = $1")

    def verify(self, *kept):
        return verify_log(self.user, self.folder, *kept)

    def caught(self, words, *kept):
        """Where the verifier says that the fault is."""
        result = self.verify(*kept)
        assert result.code == FAIL and words in result.json["problem"], result
        return result.json["first"], result.json["last"]

    def since(self, kept):
        return self.user.cli(
            "audit", "checkpoint", "--key", keys(self.lab, self.folder), "--since", kept
        )


@pytest.fixture
def log(lab, tmp_path):
    return Log(lab, tmp_path)


def test_an_untouched_log_verifies_as_it_grows(log):
    log.grow(21)
    result = log.verify(*log.kept)
    assert result.code == PASS and (result.json["events"], result.json["confirmed"]) == (21, 12)
    assert log.since(log.kept[0]).stdout == (log.folder / "21.txt").read_text()


def test_an_edited_event(log):
    log.edit(8)
    assert log.caught("was edited") == (8, 8)
    assert "damaged" in expect(log.user.get("/v1/audit/inclusion?position=8"), 409)["detail"]


def test_edited_details(log):
    log.sql(
        "UPDATE audit_details SET opening_json = replace(opening_json, 'export.csv', 'other.csv')"
        " WHERE log = $1 AND position = 7"
    )
    assert log.caught("details edited") == (7, 7)


def test_details_removed_with_no_erasure_on_record(log):
    log.sql("UPDATE audit_details SET opening_json = '{}' WHERE log = $1 AND position = 7")
    assert log.caught("details were removed") == (7, 7)


def test_a_removed_event(log):
    log.remove("position = 4")
    assert log.caught("event 4 is missing") == (4, 4)


def test_reordered_events(log):
    leaves = log.leaves()
    log.put(7, leaves[9])
    log.put(9, leaves[7])
    log.rehash()
    assert log.caught("reordered") == (7, 7)


def test_a_cut_tail(log):
    log.remove("position >= 9")
    assert log.caught("events 9 to 11 are missing") == (9, 11)
    expect(log.user.get("/v1/audit/checkpoint"), 409)


def test_a_tail_cut_with_its_checkpoints_takes_a_kept_one(log):
    log.remove("position >= 9")
    log.forget_checkpoints()
    assert log.verify().code == PASS
    assert log.caught("the tail was cut", *log.kept) == (9, 11)
    assert log.since(log.kept[1]).code == FAIL


def test_an_edit_with_fresh_hashes_is_never_signed_for(log):
    log.edit(8)
    log.rehash()
    log.user.upload("later")
    assert "damaged" in expect(log.user.get("/v1/audit/checkpoint"), 409)["detail"]
    first, last = log.caught("history was rewritten")
    assert 7 <= first <= 8 <= last <= 11


def test_a_history_rewritten_and_signed_anew_takes_a_kept_checkpoint(log):
    log.edit(8)
    log.rehash()
    log.forget_checkpoints()
    log.grow(15)
    assert log.verify().code == PASS
    assert log.caught("the checkpoint that you kept", *log.kept) == (7, 11)
    assert log.since(log.kept[0]).code == PASS
    refused = log.since(log.kept[1])
    assert (refused.code, refused.stdout) == (FAIL, "") and "rewritten" in refused.stderr


def test_a_checkpoint_from_another_log(lab, log):
    foreign = lab.auditor.get("/v1/audit/checkpoint").text
    log.sql("UPDATE audit_checkpoints SET note = $2 WHERE log = $1 AND size = 12", foreign)
    assert log.verify().code == FAIL
    expect(log.user.get("/v1/audit/checkpoint"), 409)


def test_an_export_is_checked_as_it_was_saved(log):
    text = log.user.cli("audit", "export").stdout
    lines, key = text.splitlines(keepends=True), keys(log.lab, log.folder)

    def verify(content, *options):
        return lazaret("audit", "verify", "--key", key, *options, "-", input=content)

    assert "Not checked: that its tail is whole" in verify(text).stdout
    assert verify("\ufeff" + text.replace("\n", "\r\n") + "\r\n").code == PASS
    assert "cut short" in verify(text[:-40]).stdout
    assert "no checkpoint signs" in verify("".join(lines[:-1])).stdout
    early = next(n for n, line in enumerate(lines) if "checkpoint" in json.loads(line))
    assert "cut short" in verify("".join(lines[: early + 1])).stdout
    for content in ("", "position,at\n", "".join(lines[1:])):
        assert verify(content).code == FAULT
    foreign = saved(log.lab.auditor, "/v1/audit/checkpoint", log.folder / "main.txt")
    assert verify(text, "--checkpoint", foreign).code == FAULT

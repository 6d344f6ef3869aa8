"""The commands that call a gateway, as a script uses them."""

import codecs

import pytest

from support.agent import quick_profile
from support.approvals import release_profile, run_job
from support.service import EXAMPLE


def test_token_from_a_pipe_lasts_for_every_call_of_a_command(service):
    task = service.task(quick_profile(service))
    submit = ("job", "submit", "--wait", "--json", task.id, EXAMPLE / "reconcile.py")
    done = service.outsider.cli(*submit, "--token-file", "/dev/stdin", input=task.agent.token)
    assert (done.code, done.json["state"]) == (0, "released")


@pytest.mark.parametrize(
    "mark, encoding",
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16le")],
)
def test_token_file_reads_the_same_however_it_was_saved(service, tmp_path, mark, encoding):
    path = tmp_path / "token"
    path.write_bytes(mark + f"{service.reviewer.token}\r\n".encode(encoding))
    assert service.owner.cli("whoami", "--json", "--token-file", path).json["name"] == "reviewer"


def test_slip_in_a_script_is_named_and_never_falls_back_to_another_token(service, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "two").write_text(f"{service.requester.token}\nX-Other: line\n")
    for args, words in [
        (("whoami", "--token-file", tmp_path / "empty"), "there is no token"),
        (("whoami", "--token-file", tmp_path / "absent"), "absent"),
        (("whoami", "--token-file", tmp_path / "two"), "one short line"),
        (("job", "show", ""), "JOB is empty"),
        (("input", "upload", tmp_path), "is a folder"),
    ]:
        done = service.requester.cli(*args)
        assert done.code == 2 and words in done.stderr, args


def test_submit_with_an_idempotency_key_makes_one_job(service):
    task = service.task(quick_profile(service))

    def submit(key):
        program = EXAMPLE / "reconcile.py"
        return task.agent.cli("job", "submit", "--json", "--idempotency-key", key, task.id, program)

    assert submit("first").json["id"] == submit("first").json["id"]
    assert submit("\udcff").code == 2
    assert len(task.requester.cli("task", "show", "--json", task.id).json["jobs"]) == 1


def test_contract_prints_each_paragraph_of_its_guide_on_a_line(service):
    task = service.task()
    guide = task.agent.cli("task", "contract", "--json", task.id).json["guide"]
    lines = task.agent.cli("task", "contract", task.id).stdout.splitlines()
    assert len(guide) > 5 and {f"  - {paragraph}" for paragraph in guide} <= set(lines)


def test_file_with_the_longest_possible_name_is_saved(service, tmp_path):
    name = "deep/" + "n" * 251 + ".txt"
    job = run_job(service, release_profile(service), {name: "whole"})
    done = service.reviewer.cli("release", "download", "--to", tmp_path, job["id"])
    assert done.code == 0, done.stderr
    assert {path: path.read_text() for path in tmp_path.glob("deep/*")} == {
        tmp_path / name: "whole"
    }

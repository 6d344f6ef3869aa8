import subprocess

import pytest

from support.cli import FAULT, LAZARET, PASS, RECONCILIATION, environment, lazaret

POLICY = """\
name: example
outputs:
  rows.csv:
    fields:
      - {name: amount, type: integer}
      - {name: code, constraints: {pattern: "[A-Z]+"}}
    primaryKey: [code]
    rules:
      - name: small
        sql: SELECT code FROM rows WHERE amount > 9
  summary.json:
    jsonSchema:
      properties:
        note:
          maxLength: 3
sensitiveData:
  patterns:
    - name: staff number
      pattern: 'S[0-9]+'
"""


def lint(tmp_path, text):
    (tmp_path / "p.yaml").write_text(text)
    return lazaret("policy", "lint", "p.yaml", cwd=tmp_path)


def test_sound_policy_shows_its_free_columns(tmp_path):
    result = lint(tmp_path, POLICY)
    assert result.code == PASS
    assert "free        rows.csv: amount" in result.stdout
    assert "constrained rows.csv: code" in result.stdout


@pytest.mark.parametrize(
    "right, wrong, place, advice",
    [
        ("primaryKey", "primarykeys", "7:5", 'Did you mean "primaryKey"?'),
        ("[code]", "[cod]", "7:18", 'Did you mean "code"?'),
        ("amount > 9", "amonut > 9", "10:9", "Did you mean amount?"),
        ("maxLength", "maxLenght", "15:11", 'Did you mean "maxLength"?'),
        ("S[0-9]+", "S[0-9+", "19:7", "missing terminating ]"),
        ("[A-Z]+", "[A-Z", "6:10", "not a regular expression"),
    ],
)
def test_mistake_has_its_line_and_column(tmp_path, right, wrong, place, advice):
    result = lint(tmp_path, POLICY.replace(right, wrong))
    assert result.code == FAULT
    assert result.stderr.startswith(f"p.yaml:{place}: ")
    assert advice in result.stderr


def test_mistake_in_a_piped_policy_is_still_named():
    command = [LAZARET, "policy", "lint", "/dev/stdin"]
    text = POLICY.replace("amount > 9", "amonut > 9")
    done = subprocess.run(command, input=text, text=True, capture_output=True, env=environment({}))
    assert done.returncode == FAULT and "Did you mean amount?" in done.stderr


def test_one_bad_file_does_not_hide_the_others(tmp_path):
    result = lazaret("policy", "lint", "--json", tmp_path / "absent.yaml", RECONCILIATION)
    absent, shipped = result.json["policies"]
    assert (result.code, absent["valid"], shipped["valid"]) == (FAULT, False, True)
    assert {column["coverage"] for column in shipped["coverage"]} == {"recomputed"}

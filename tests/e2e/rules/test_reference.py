"""The examples in docs/owners/policy-reference.md: a policy, a table of files, and the finding."""

import re

import pytest
from support import cli

PAGE = (cli.ROOT / "docs/owners/policy-reference.md").read_text()
EXAMPLES = re.findall(r"```yaml\n([^`]*)```\n\n((?:\|.*\n)+)\n((?:> .*\n)+)", PAGE)


def files(table, role):
    rows = re.findall(rf"^\| {role} `(.*?)` \| (.*) \|$", table, re.M)
    return {name: "\n".join(re.findall("`(.*?)`", lines)) + "\n" for name, lines in rows}


def test_no_example_is_passed_over():
    assert len(EXAMPLES) == PAGE.count("```yaml") > 0


@pytest.mark.parametrize("policy, table, quote", EXAMPLES, ids=[e[0].split()[1] for e in EXAMPLES])
def test_example_does_what_the_page_says(judge, policy, table, quote):
    right = judge(policy, files(table, "Input"), files(table, "Right"))
    wrong = judge(policy, files(table, "Input"), files(table, "Wrong"))

    assert (right.code, right.findings) == (cli.PASS, [])
    assert wrong.messages == " ".join(line[2:] for line in quote.splitlines())
    assert wrong.code == (cli.PASS if "onFailure" in policy else cli.FAIL)

"""The docs are held to the product."""

import re

from support.cli import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_limits_page_has_every_limit():
    keys = re.findall(r'X\(\w+, "(\w+)"', (ROOT / "gateway/common/base/limits.h").read_text())
    page = (ROOT / "docs/limits.md").read_text()
    assert len(keys) > 10 and re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == keys

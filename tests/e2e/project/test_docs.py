"""The docs are held to the product."""

import functools
import re

import yaml

from support.cli import ROOT, lazaret

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *MANUAL]
SOURCE_FOLDERS = "gateway validators renderer cmake packaging scripts policies examples".split()


def without_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(page))
    for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_in_tree(path):
    """Paths may start at gateway/, as includes do."""
    return (ROOT / path).exists() or (ROOT / "gateway" / path).exists()


def source_texts():
    for top in [*SOURCE_FOLDERS, "tests"]:
        for path in (ROOT / top).rglob("*"):
            if path.suffix in ("", ".c", ".h", ".py", ".yaml", ".in", ".html", ".txt", ".service"):
                if path.is_file() and ROOT / "tests/fuzz/inputs" not in path.parents:
                    yield path, path.read_text(errors="replace")


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_readme_leads_to_every_page():
    assert set(MANUAL) - {target for target, _ in links(README)} == set()


def test_every_source_path_in_the_docs_exists():
    tops = [*SOURCE_FOLDERS, "tests", "corpus", *(p.name for p in (ROOT / "gateway").iterdir())]
    pattern = rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, tops))})/[\w./-]*"
    named = {
        (page.name, path.rstrip("."))
        for page in PAGES
        for path in re.findall(pattern, page.read_text())
        if not re.search("[A-Z]{3}", path)  # a placeholder
    }
    assert len(named) > 100 and [each for each in named if not is_in_tree(each[1])] == []


def test_every_page_that_the_source_names_exists():
    named = {
        (str(path.relative_to(ROOT)), page)
        for path, text in source_texts()
        for page in re.findall(r"\bdocs/[\w/-]+\.\w+", text)
    }
    assert len(named) > 20 and [each for each in named if not is_in_tree(each[1])] == []


def test_source_map_has_every_layer_and_helper():
    page = (ROOT / "docs/architecture.md").read_text().partition("## The source")[2]
    gateway = ROOT / "gateway"
    for folder in [*gateway.iterdir(), *(gateway / "helpers").iterdir()]:
        assert not folder.is_dir() or f"`{folder.relative_to(gateway)}" in page, folder


def test_api_page_has_exactly_the_routes_of_the_openapi_document():
    described = [
        f"{method.upper()} {path}"
        for part in (ROOT / "gateway/server/api/openapi").glob("*.yaml")
        for path, item in yaml.safe_load(part.read_text()).get("paths", {}).items()
        for method in item
    ]
    page = (ROOT / "docs/agents/api.md").read_text().partition("## Routes")[2]
    listed = [
        f"{method} {path}"
        for methods, path in re.findall(r"`([A-Z, ]+) (/[^`]*)`", page)
        for method in methods.split(", ")
    ]
    assert sorted(listed) == sorted(described)


def test_every_command_and_option_in_the_docs_exists():
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", lazaret("--help").stdout, re.MULTILINE)
    usage = functools.cache(lambda command: lazaret(*command.split(), "--help").stdout)
    call = r"(?:^ *|`|\$\(|-u lazaret )lazaret ([a-z]+)( [a-z]+)?([^`\n|#(]*)"
    calls = [
        (page.name, first + second if first + second in commands else first, rest)
        for page in PAGES
        for first, second, rest in re.findall(call, page.read_text().replace("\\\n", ""), re.M)
    ]
    assert len(calls) > 100
    for page, command, rest in calls:
        assert command in commands, page
        for option in re.findall(r"[ \[](--[a-z-]+)", rest):
            assert re.search(rf"{option}\b", usage(command)), (page, command, option)


def test_limits_page_has_every_limit():
    keys = re.findall(r'X\(\w+, "(\w+)"', (ROOT / "gateway/common/base/limits.h").read_text())
    page = (ROOT / "docs/limits.md").read_text()
    assert len(keys) > 10 and re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == keys

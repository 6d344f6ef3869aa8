"""Seeded damage to every sample: the worker must always reach a verdict."""

import io
import random
import zipfile

from support.cli import GENERAL_REVIEW, check, write_files
from support.content import CORPUS, archives


def damaged(content, chance):
    if zipfile.is_zipfile(io.BytesIO(content)) and chance.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not archive.infolist()[0].flag_bits:
                parts = {name: archive.read(name) for name in archive.namelist()}
                name = chance.choice(list(parts))
                return archives.zip_of({**parts, name: damaged(parts[name], chance)})
    start, source = (chance.randrange(len(content)) for _ in range(2))
    patch = chance.choice([b"", chance.randbytes(1), content[source:][: chance.randrange(40)]])
    end = start + chance.choice([0, 1, len(patch), 9])
    return content[:start] + patch + content[end:]


def test_no_damaged_file_stops_the_worker(tmp_path):
    chance = random.Random(4)
    files = {
        f"{round}-{path.parent.name}-{path.name}": damaged(path.read_bytes(), chance)
        for round in range(6)
        for path in sorted(CORPUS.glob("samples/*/*"))
    }
    checks = check(GENERAL_REVIEW, write_files(tmp_path, files)).json["checks"]
    outcomes = {each["name"]: each["outcome"] for each in checks}
    assert (outcomes["type"], outcomes["content"]) == ("fail", "fail")

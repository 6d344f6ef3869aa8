"""However a file is damaged, the worker answers with rows or with findings."""

import random

import pytest

FIELDS = [
    {"name": "id"},
    {"name": "amount", "type": "number", "scale": 2},
    {"name": "rate", "type": "number"},
    {"name": "day", "type": "date", "format": "any"},
    {"name": "at", "type": "datetime"},
    {"name": "took", "type": "duration"},
    {"name": "place", "type": "geopoint"},
]
HEADER = b"id,amount,rate,day,at,took,place\n"
ROW = b'a,-1234.50,1e-3,13 Mar 2026,2026-03-01T10:00:00.5+01:00,P1DT2.5S,"1.5,2"\n'
PIECES = [*'",.-/:()e 09\r\n$€T', "", "", "Total", "9" * 30, '="', "CR", "\u00a0"]


@pytest.mark.parametrize("seed", range(3))
def test_damage_gives_rows_or_findings_and_never_a_crash(table, seed):
    rng = random.Random(seed)
    verdicts = set()
    for _ in range(40):
        body = bytearray(ROW * 4)
        for _ in range(rng.randint(0, 3)):
            start = rng.randrange(len(body))
            end = start + rng.randint(0, 3)
            body[start:end] = rng.choice(PIECES).encode()
        for answer in table.stage(HEADER + body, FIELDS), table.parse(HEADER + body, FIELDS):
            verdicts.add(bool(answer.findings))
            assert answer.findings or all(len(row) == len(FIELDS) for row in answer.rows)
    assert verdicts == {False, True}

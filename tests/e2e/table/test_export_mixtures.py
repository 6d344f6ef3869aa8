"""One known table, written in random mixtures of forms, is read as that table or not at all."""

import datetime
import random
from decimal import Decimal

from support import exports
from support.exports import Number

SEEDS = 300
FIELDS = [
    {"name": "id", "aliases": ["Ref No"]},
    {"name": "day", "type": "date"},
    {"name": "vendor"},
    {"name": "amount", "type": "number", "scale": 2, "aliases": ["Net"]},
]
VENDORS = ["Ash", "Birch & Söhne", "Total Fuels", "Total", "Summe AG", 'Pipes 3", Ltd', "Oak; Elm"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y/%m/%d", "%d-%b-%y", "%Y%m%d"]
TOTALS = ["Total", "Transactions Total", "Gesamtergebnis", "Yhteensä", "Σύνολο", "*", ""]
BALANCES = ["Opening balance", "Anfangssaldo", "Alku"]


def known_table(rng):
    start = datetime.date(2026, 1, 1) + datetime.timedelta(rng.randrange(300))
    step = rng.choice([1, 100, 1000])
    return [
        [
            f"R{i}",
            start + datetime.timedelta(rng.randrange(40)),
            rng.choice(VENDORS),
            rng.choice([1, 1, 1, -1]) * rng.randint(1, rng.choice([4, 300000])) * step,
        ]
        for i in range(rng.randint(4, 14))
    ]


def amount_writer(rng, has_numbers, has_formats):
    """Gives a function of an amount in cents."""
    if has_numbers and rng.random() < 0.6:
        if has_formats and rng.random() < 0.4:
            return lambda cents: Number(Decimal(abs(cents)) / 100, '0.00" Cr"' * (cents < 0) or "0")
        code = rng.choice(["General", "[$€-407]#,##0.00", "#,##0.00;(#,##0.00)"])
        return lambda cents: Number(Decimal(cents) / 100, code)
    point, group = rng.choice([(".", ""), (".", ","), (",", "."), (",", " "), (".", "'")])
    negative = rng.choice(["-{}", "{}-", "({})", "\u2212{}", "{} CR"])
    currency = rng.choice(["{}", "{}", "€{}", "{} IDR", "NGN {}", "Fr. {}"])
    no_cents = rng.choice([point + "00", "", point + "-", point + "\u2013"])

    def write(cents):
        whole, rest = divmod(abs(cents), 100)
        sign = negative if cents < 0 else "{}"
        ending = f"{point}{rest:02}" if rest or sign == "{}-" else no_cents
        return sign.format(currency.format(f"{whole:,}".replace(",", group) + ending))

    return write


def add_totals(rng, rows, cents, write):
    """`rows` are id, day, vendor, amount and memo."""

    def extra(label, amount):
        row = ["", "", "", write(amount), ""]
        row[place] = label
        return row

    place, label, size = rng.choice([0, 2, 4]), rng.choice(TOTALS), rng.randint(2, 4)
    kind = rng.choice(["none", "none", "last", "first", "groups", "balances"])
    if kind == "groups":
        out = []
        for at in range(0, len(rows), size):
            out += rows[at : at + size] + [extra(label, sum(cents[at : at + size]))]
        return out + [extra(label, sum(cents))]
    if kind == "balances":
        return [extra(rng.choice(BALANCES), 12345), *rows, extra("End", 12345 + sum(cents))]
    total = [extra(label, sum(cents))]
    return total * (kind == "first") + rows + total * (kind == "last")


def write_text(rng, rows, settings):
    forms = [exports.as_html, exports.as_ruled] if all(rows) else []
    form = rng.choice([*forms, None, None])
    text = (
        form(rows) if form else exports.as_csv(rows, rng.choice(",;\t|"), quoting=rng.randrange(2))
    )
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"])
    if encoding == "gb18030" and rng.random() < 0.7:
        settings["encoding"] = encoding
    return text.encode(encoding)


def write_export(rng, table):
    """Gives the file, its fields and its settings."""
    form = rng.choice(["text", "text", "text", "json", *exports.WORKBOOKS])
    write = amount_writer(rng, form != "text", callable(form))
    dates, fields, settings = rng.choice(DATES), FIELDS, {}
    rows = [
        [key, day.strftime(dates), who, write(cents), rng.choice(["", "x"])]
        for key, day, who, cents in table
    ]
    rows = add_totals(rng, rows, [row[3] for row in table], write)
    heading = [rng.choice(["id", "ID", "Ref. No"]), "Day", "vendor", "Amount", "Amount %"]
    head = rng.choice(
        [[heading]] * 3 + [[], [heading[:3] + ["Value", ""], ["", "", "", "Net", "Memo"]]]
    )
    order = list(range(5))
    if form == "json":
        head = [heading]
    if len(head) < 2:
        rng.shuffle(order)
    if not head:
        fields = [{**field, "column": order.index(i) + 1} for i, field in enumerate(FIELDS)]
        settings["header"] = False
    rows = [[row[at] for at in order] for row in head + rows]
    if form == "json":
        records = exports.json_records(rows)
        data = rng.choice(["\n".join(records), f'{{"rows": [{",".join(records)}]}}'])
    else:
        rows = [["Ledger of March"], []] * (bool(head) and rng.random() < 0.3) + rows
        data = write_text(rng, rows, settings) if form == "text" else form(Data=rows)
    packings = [exports.gzipped, lambda content: exports.zipped({"export": content})]
    return rng.choice(packings)(data) if rng.random() < 0.2 else data, fields, settings


def test_known_table_is_read_rightly_or_not_at_all(table):
    read = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        known = known_table(rng)
        export, fields, settings = write_export(rng, known)
        answer = table.stage(export, fields, key=rng.choice([None, ["id"]]), **settings)
        if not answer.findings:
            read += 1
            assert answer.rows == [[k, day.isoformat(), who, n] for k, day, who, n in known], seed
    assert read > SEEDS / 4

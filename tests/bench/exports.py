"""Seeded exports of any size: about 49 bytes a row, with one invoice in a hundred mismatched."""

import random
from math import gcd

PAYEES = ["Harbour Freight Co", '"Mill, Field & Co"', "Bäckerei Süd", '"A ""Fine"" Print"', "北方物産"]


def amount(cents):
    return "" if cents is None else f"{cents / 100:.2f}"


def write_exports(folder, rows, seed=1):
    """Writes ledger.csv, bank.csv in another order, and the right out/mismatches.csv."""
    rng = random.Random(seed)
    booked = [rng.randint(-5_000, 2_500_000) for _ in range(rows)]
    paid = list(booked)
    odd = rng.sample(range(rows), rows // 100)
    for n, i in enumerate(odd):
        if n % 4 < 2:
            paid[i] += rng.randint(1, 9_999)
        else:
            (booked, paid)[n % 2][i] = None

    def key(i):
        return f"INV-{i * 387_420_489 % 10**9:09d}"

    def day(i):
        return f"2026-{i % 12 + 1:02d}-{i % 28 + 1:02d}"

    step = next(n for n in range(rows * 5 // 8, 2 * rows) if gcd(n, rows) == 1)
    (folder / "out").mkdir(parents=True)
    with (folder / "ledger.csv").open("w", encoding="utf-8") as file:
        file.write("invoice_id,invoice_date,supplier,amount\n")
        for i, cents in enumerate(booked):
            if cents is not None:
                file.write(f"{key(i)},{day(i)},{rng.choice(PAYEES)},{amount(cents)}\n")
    with (folder / "bank.csv").open("w") as file:
        file.write("paid_date,reference,invoice_id,amount\n")
        for i in (n * step % rows for n in range(rows)):
            if paid[i] is not None:
                file.write(f"{day(i)},BACS {rng.randrange(10**8):08d},{key(i)},{amount(paid[i])}\n")
    with (folder / "out" / "mismatches.csv").open("w") as file:
        file.write("invoice_id,status,ledger_amount,bank_amount,difference\n")
        for i in odd:
            left, right = booked[i], paid[i]
            status = {left: "missing_in_ledger", right: "missing_in_bank"}.get(
                None, "amount_differs"
            )
            difference = amount((left or 0) - (right or 0))
            file.write(f"{key(i)},{status},{amount(left)},{amount(right)},{difference}\n")
    return folder


def write_payments(folder, rows):
    """Writes ledger.csv, in the columns of the ledger in examples/analysis."""
    draw = random.Random(1).randrange
    folder.mkdir()
    with (folder / "ledger.csv").open("w") as file:
        file.write("Service Area,Expenditure Category,Paid Date,Trans No,Amount,Supplier Name\n")
        for i in range(rows):
            day = f"{draw(28) + 1:02d}/{draw(12) + 1:02d}/2026"
            file.write(f"Service {draw(40)},Category {draw(25)},{day},P{i},")
            file.write(f"{amount(draw(2_500_000))},Supplier {draw(500)}\n")
    return folder

"""What an agent would write for reconciliation@1: every invoice whose two sides differ."""

import csv
from decimal import Decimal


def totals(path: str) -> dict[str, Decimal]:
    """The amount of each invoice, with part payments summed."""
    sums: dict[str, Decimal] = {}
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            sums[row["invoice_id"]] = sums.get(row["invoice_id"], 0) + Decimal(row["amount"])
    return sums


ledger, bank = totals("/inputs/ledger.csv"), totals("/inputs/bank.csv")
rows = []
for invoice in sorted(ledger.keys() | bank.keys()):
    booked, paid = ledger.get(invoice), bank.get(invoice)
    if booked == paid:
        continue
    if paid is None:
        status = "missing_in_bank"
    elif booked is None:
        status = "missing_in_ledger"
    else:
        status = "amount_differs"
    rows.append([invoice, status, booked, paid, (booked or 0) - (paid or 0)])

with open("/outputs/mismatches.csv", "w", newline="", encoding="utf-8") as output:
    writer = csv.writer(output)
    writer.writerow(["invoice_id", "status", "ledger_amount", "bank_amount", "difference"])
    writer.writerows(rows)

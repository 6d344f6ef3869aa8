"""A job for review@1: its files cannot be recomputed, so two people must approve them."""

import csv
from pathlib import Path

MEMO = """\
# Payment terms

Invoices are due 30 days after they are received.
Paying within 10 days earns a discount of 2%. The table shows what that is worth.
"""

Path("/outputs/memo.md").write_text(MEMO)
with open("/outputs/discounts.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["invoice_amount", "discount", "to_pay"])
    for amount in (500, 2_000, 10_000, 50_000):
        writer.writerow([f"{value:.2f}" for value in (amount, amount * 0.02, amount * 0.98)])

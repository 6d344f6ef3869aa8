#!/bin/sh
# reconcile.py for a sandbox that has only BusyBox. Where no id needs quotes, it writes the same bytes.
set -eu

printf 'invoice_id,status,ledger_amount,bank_amount,difference\r\n' >/outputs/mismatches.csv
awk -F, '
function money(cents) { return sprintf("%.2f", cents / 100) }
FNR > 1 {
    seen[$1]
    sub(/\./, "", $2)
    if (FILENAME ~ /ledger/) ledger[$1] += $2; else bank[$1] += $2
}
END {
    for (id in seen) {
        booked = id in ledger ? money(ledger[id]) : ""
        paid = id in bank ? money(bank[id]) : ""
        status = paid == "" ? "missing_in_bank" : booked == "" ? "missing_in_ledger" : "amount_differs"
        if (booked != paid)
            printf "%s,%s,%s,%s,%s\r\n", id, status, booked, paid, money(ledger[id] - bank[id])
    }
}' /inputs/ledger.csv /inputs/bank.csv | sort -t, -k1,1 >>/outputs/mismatches.csv

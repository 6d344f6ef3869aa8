"""The peer of a plan: the answer to examples/analysis/by-month.yaml, as CSV and nothing more."""

import pandas

ledger = pandas.read_csv("ledger.csv")
month = pandas.to_datetime(ledger["Paid Date"], format="%d/%m/%Y").dt.to_period("M")
months = ledger.groupby(month.rename("month"))["Amount"].agg(payments="count", spent="sum")
months["change"] = months["spent"].diff()
months["growth"] = months["spent"].pct_change().round(3)
months.to_csv("by_month.csv")
months.nlargest(1, "spent")[["spent"]].to_csv("peak.csv")

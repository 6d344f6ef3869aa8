"""A job for the policy overdue.yaml, as an agent would write it."""

import pandas as pd  # type: ignore[import]

as_of = pd.read_csv("/inputs/parameters.csv").as_of[0]
invoices = pd.read_csv("/inputs/invoices.csv", dtype={"customer": str})
late = invoices[invoices.due_date < as_of]
owed = (late.amount - late.paid.fillna(0)).groupby(late.customer).sum().round(2)
owed[owed != 0].rename("owed").to_csv("/outputs/overdue.csv", float_format="%.2f")

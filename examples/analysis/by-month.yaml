title: How did spending change from month to month?

tables:
  by_month:
    title: Spending by month
    sql: |
      WITH months AS (
        SELECT strftime('%Y-%m', "Paid Date") AS month,
               count(*) AS payments, sum("Amount") AS spent
        FROM ledger WHERE "Paid Date" IS NOT NULL GROUP BY 1
      )
      SELECT month, payments, spent,
             spent - lag(spent) OVER earlier AS change,
             round(spent / lag(spent) OVER earlier - 1, 3) AS growth
      FROM months WINDOW earlier AS (ORDER BY month) ORDER BY month
  peak:
    title: The month of highest spending
    sql: SELECT month, spent FROM by_month ORDER BY spent DESC LIMIT 1

text: |
  The ledger has {{sum by_month.payments}} payments in {{count by_month}} months, which come to
  **{{sum by_month.spent}}**. Spending peaked in {{peak.month}}, at {{peak.spent}}.

  {{chart by_month type=line x=month y=spent title="Spending by month"}}

  {{table by_month totals=payments,spent title="Each month, and its change on the one before"}}

report:
  tables:
    by_month:
      display:
        growth: {format: percent, decimals: 1}

# Submit it with trend.py, which reads by_week and writes fit.
title: Is weekly spending rising?

tables:
  by_week:
    title: Spending by week
    sql: |
      WITH weeks AS (
        SELECT date("Paid Date", 'weekday 0', '-6 days') AS week,
               sum("Amount") AS spent
        FROM ledger WHERE "Paid Date" IS NOT NULL GROUP BY 1
      )
      SELECT week,
             CAST(julianday(week) - julianday(min(week) OVER ())
                  AS INTEGER) / 7 AS number,
             spent
      FROM weeks ORDER BY week
  fit:
    title: The fitted line
    fields:
      - {name: slope, title: Change a week, type: number, scale: 2}
      - {name: intercept, title: In the first week, type: number, scale: 2}
      - {name: explained, title: Variation explained (%), type: number, scale: 1}
  trend:
    title: Spending and its trend
    sql: |
      SELECT week, spent, intercept + slope * number AS trend
      FROM by_week, fit ORDER BY week

text: |
  A straight line through the {{count by_week}} weeks with payments starts at {{fit.intercept}}, and
  changes by **{{fit.slope}}** a week.

  {{chart trend type=line x=week y=spent,trend}}

  ## How far to trust it

  The line explains {{fit.explained}}% of the variation between weeks. The smaller that is, the more
  the timing of single large payments matters, and the less the slope says about the weeks to come.
  The first and last weeks may be partial.

title: What did each service area spend, month by month?

tables:
  spending:
    title: Spending by service area and month
    sql: |
      SELECT "Service Area" AS service_area,
             strftime('%Y-%m', "Paid Date") AS month,
             sum("Amount") AS spent
      FROM ledger WHERE "Paid Date" IS NOT NULL
      GROUP BY 1, 2 ORDER BY 1, 2
  areas:
    title: Spending by service area
    sql: |
      SELECT service_area, sum(spent) AS spent
      FROM spending GROUP BY 1 ORDER BY 2 DESC

text: |
  The {{count areas}} service areas spent **{{sum areas.spent}}**. {{areas.service_area}} spent the
  most, at {{areas.spent}}.

  {{pivot spending rows=service_area columns=month value=spent}}

  {{chart areas type=bar x=service_area y=spent}}

title: What do customers owe us, and how late is it?

tables:
  open_invoices:
    title: Open invoices
    sql: |
      WITH unpaid AS (
        SELECT "Customer" AS customer, "Invoice" AS invoice,
               "Due Date" AS due,
               CAST(julianday(as_of) - julianday("Due Date")
                    AS INTEGER) AS days_late,
               "Amount" - coalesce("Paid", 0) AS owed
        FROM invoices, parameters
      )
      SELECT customer, invoice, due,
             CASE WHEN days_late <= 0 THEN 'Not yet due'
                  WHEN days_late <= 30 THEN '1-30 days'
                  WHEN days_late <= 60 THEN '31-60 days'
                  WHEN days_late <= 90 THEN '61-90 days'
                  ELSE 'Over 90 days' END AS age,
             owed
      FROM unpaid WHERE owed <> 0 ORDER BY customer, due, invoice
  by_age:
    title: Owed, by age
    sql: |
      SELECT age, count(*) AS invoices, sum(owed) AS owed
      FROM open_invoices GROUP BY age ORDER BY max(due) DESC

text: |
  As of {{parameters.as_of}}, customers owe **{{sum by_age.owed}}** on {{count open_invoices}} invoices.

  {{chart by_age type=bar x=age y=owed}}

  {{pivot open_invoices rows=customer columns=age value=owed title="Aged receivables"}}

  {{table open_invoices totals=owed subtotalBy=customer}}

report:
  tables:
    open_invoices:
      display:
        age:
          order: [Not yet due, 1-30 days, 31-60 days, 61-90 days, Over 90 days]

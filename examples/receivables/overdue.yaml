name: overdue
description: What each customer owes on invoices that were past due on a given day.
title: Overdue invoices

parameters:
  - {name: as_of, type: date, description: Invoices due before this day count as overdue.}

inputs:
  invoices:
    fields:
      - {name: customer}
      - {name: due_date, type: date}
      - {name: amount, type: number, scale: 2}
      - {name: paid, type: number, scale: 2}

outputs:
  overdue.csv:
    primaryKey: [customer]
    fields:
      - {name: customer}
      - {name: owed, type: number, scale: 2}
    rules:
      - name: owed-is-right
        sql:
          equals: |
            SELECT customer, sum(amount - coalesce(paid, 0)) AS owed FROM invoices, parameters
            WHERE due_date < as_of GROUP BY customer HAVING owed <> 0

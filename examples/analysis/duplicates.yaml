title: Did we pay anything twice?

tables:
  suspects:
    title: Suspected duplicate payments
    sql: |
      WITH pairs AS (
        SELECT "Supplier Name" AS supplier, "Amount" AS amount,
               lag("Trans No") OVER alike AS first_payment,
               "Trans No" AS repeat_payment,
               "Paid Date" AS repeated_on,
               CAST(julianday("Paid Date")
                    - julianday(lag("Paid Date") OVER alike)
                    AS INTEGER) AS days_apart
        FROM ledger
        WHERE "Amount" > 0 AND "Supplier Name" IS NOT NULL
        WINDOW alike AS (PARTITION BY "Supplier Name", "Amount"
                         ORDER BY "Paid Date", "Trans No")
      )
      SELECT * FROM pairs WHERE days_apart <= 14
      ORDER BY amount DESC, repeat_payment

text: |
  **{{count suspects}}** payments repeat one of the same amount to the same supplier within 14 days.
  Together they come to **{{sum suspects.amount}}**.

  A repeat is not proof of a mistake: rents, instalments and standard charges repeat too. Check each
  against its invoice, starting with the largest.

  {{table suspects totals=amount limit=25}}

title: Who are our ten largest suppliers?

tables:
  largest:
    title: The ten largest suppliers
    sql: |
      SELECT "Supplier Name" AS supplier, count(*) AS payments,
        sum("Amount") AS spent,
        round(sum("Amount") / (SELECT sum("Amount") FROM ledger), 3)
          AS share
      FROM ledger WHERE "Supplier Name" IS NOT NULL
      GROUP BY 1 ORDER BY spent DESC, supplier LIMIT 10

text: |
  The ten largest suppliers were paid **{{sum largest.spent}}**. The largest is {{largest.supplier}},
  with {{largest.spent}}, which is {{largest.share}} of all spending.

  {{chart largest type=bar x=supplier y=spent title="Paid to each"}}

  {{table largest totals=payments,spent}}

report:
  display:
    share: {title: Share of all spending, format: percent, decimals: 1}

name: receivables
description: Any question about unpaid invoices, as they stood on a given day.
plans: true
inputs: any

parameters:
  - {name: as_of, type: date, description: The day from which an invoice's age is counted.}

release:
  formats: [html, csv, xlsx, pdf]

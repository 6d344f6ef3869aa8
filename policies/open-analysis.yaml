name: open-analysis
description: >-
  Any question about the requester's tables. The agent brings it as a plan, and Lazaret computes the
  plan's queries itself. One person approves the report, unless all its recipients may read the
  tables anyway.
classification: confidential

plans: true
inputs: any

release:
  formats: [html, csv, xlsx, pdf]
  linkLifetime: 24h

# Runs an agent's Python over a ledger and a bank export, offline.
name: reconciliation
version: 1
policy: invoice-reconciliation
classification: confidential
attempts: 3
executor:
  runtime: bubblewrap
budgets:
  cpus: 2
  wallTime: 120s

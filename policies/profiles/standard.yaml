# Runs an agent's Python, offline, under whichever of the tenant's policies a task names.
name: standard
version: 1
anyPolicy: true
classification: confidential
attempts: 3
executor:
  runtime: bubblewrap
budgets:
  cpus: 2
  wallTime: 120s

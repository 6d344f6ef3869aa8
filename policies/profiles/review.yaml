# Runs an agent's Python with no inputs, and holds whatever it writes for two approvals.
name: review
version: 1
policy: general-review
classification: confidential
attempts: 3
executor:
  runtime: bubblewrap
budgets:
  cpus: 2
  wallTime: 120s

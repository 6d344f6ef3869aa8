# Answers any question about any tables. An agent's Python runs only if its plan needs it.
name: analysis
version: 1
policy: open-analysis
classification: confidential
attempts: 3
questions: 10
executor:
  runtime: bubblewrap
budgets:
  cpus: 2
  wallTime: 120s


# Card numbers, IBANs, private keys and credentials are always looked for. To add your own:
# sensitiveData:
#   patterns:
#     - {name: staff number, pattern: '\bS\d{6}\b'}

release:
  approvals: 1 # lower it to 0 once the rules recompute every column
  linkLifetime: 24h


# Card numbers, IBANs, private keys and credentials are always looked for. To add your own:
# sensitiveData:
#   patterns:
#     - {name: staff number, pattern: '\bS\d{6}\b'}

release:
  # A release waits for an approval until the rules leave the job no choice.
  linkLifetime: 24h

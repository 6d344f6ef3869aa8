name: general-review
description: >-
  Any passive file of a known type, with no malware, card number, IBAN or credential in it.
  Nothing is recomputed, so two people approve each release.
classification: confidential

outputs:
  "**":
    required: true
    original: true

release:
  approvals: 2
  linkLifetime: 24h

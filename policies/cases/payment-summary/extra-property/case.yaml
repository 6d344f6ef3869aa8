description: The schema is closed, so there is nowhere to add a message.
expect: fail
rule: schema
message: /note

openapi: 3.1.0
info:
  title: Lazaret
  description: >-
    An unknown field or parameter in a request is a 400 that names it. What the caller may not see
    is a 404. Later versions may add fields to a reply.
security: [{bearer: []}]
paths:
  /healthz:
    get:
      summary: Whether the process answers
      security: []
      responses:
        "200":
          description: It does
          content: {application/json: {schema: {type: object, required: [alive], properties: {alive: {const: true}}}}}
  /readyz:
    get:
      summary: Whether this node could take a job through now
      security: []
      responses:
        "200": {$ref: "#/components/responses/Readiness"}
        "503": {$ref: "#/components/responses/Readiness"}
  /metrics:
    get:
      summary: Prometheus metrics, for an auditor or admin of the tenant operator
      security: [{bearer: []}, {}]
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
  /v1/openapi.json:
    get:
      summary: This document
      security: []
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object}}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  parameters:
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: From an earlier page's next, schema: {type: string}}
  responses:
    Problem:
      description: An RFC 9457 problem
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail, request_id]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
              request_id: {type: string}
              findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Readiness:
      description: The state of each part
      content:
        application/json:
          schema:
            type: object
            required: [ready, database, blobs, disk, launcher, scanner, draining]
            additionalProperties: {type: boolean}
    File:
      description: The bytes, or the range asked for, with Repr-Digest
      content: {"*/*": {}}
  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
    Names: {type: array, items: {$ref: "#/components/schemas/Name"}}
    Digest: {type: string, pattern: "^sha256:[0-9a-f]{64}$"}
    Time: {type: string, format: date-time}
    OptionalTime: {type: [string, "null"], format: date-time}
    Next: {type: [string, "null"], description: The URL of the next page}
    Classification: {enum: [public, internal, confidential, restricted]}
    Finding:
      type: object
      description: Whoever may not read the inputs gets no quoted value, and an agent the rule alone
      required: [rule]
      properties:
        rule: {type: string}
        action: {enum: [reject, hold, warn]}
        file: {type: [string, "null"]}
        row: {type: [integer, "null"]}
        column: {type: [string, "null"]}
        count: {type: integer}
        message: {type: string}
        choices:
          description: For an input that is unclear, the settings of which each would settle it
          type: array
          items:
            type: object
            required: [key, field, value, label]
            properties:
              key: {type: string, description: "A policy key of the input, or of `field`"}
              field: {type: [string, "null"]}
              value: {description: "For skipRows and keepRows, a list to add to the input's own"}
              label: {type: string}
              set: {type: array, items: {type: string}, description: The same for the option --set}

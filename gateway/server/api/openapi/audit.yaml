paths:
  /v1/keys/receipt.pem:
    get:
      summary: The key that signs receipts now
      security: []
      responses:
        "200": {$ref: "#/components/responses/Keys"}
  /v1/keys/all.pem:
    get:
      summary: Every receipt key and log key, past ones too
      security: []
      responses:
        "200": {$ref: "#/components/responses/Keys"}
  /v1/releases/{id}/receipt:
    get:
      summary: A release's receipt, for its recipients and auditors
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
  /v1/jobs/{id}/receipt:
    get:
      summary: The receipt of a release or a rejection, for its requester, owners and auditors
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
  /v1/audit/checkpoint:
    get:
      summary: A signed checkpoint of the caller's log as it stands
      responses:
        "200": {description: A C2SP checkpoint, content: {text/plain: {}}}
  /v1/audit/verifiers:
    get:
      summary: The log's keys, for verifiers of signed notes
      responses:
        "200": {description: One on each line, content: {text/plain: {}}}
  /v1/audit/inclusion:
    get:
      summary: Proof that one event is in the log
      parameters: [{name: position, in: query, required: true, schema: {type: integer}}]
      responses:
        "200": {description: A C2SP tlog-proof, content: {text/plain: {}}}
  /v1/audit/consistency:
    get:
      summary: Proof that the log begins with the tree of an earlier size
      parameters: [{name: size, in: query, required: true, schema: {type: integer}}]
      responses:
        "200":
          description: The newest checkpoint, and hashes in base64
          content:
            application/json:
              schema:
                type: object
                required: [checkpoint, proof]
                properties:
                  checkpoint: {type: string}
                  proof: {type: array, items: {type: string}}
  /v1/audit/log:
    get:
      summary: The whole log, for lazaret audit verify
      responses:
        "200": {description: JSON Lines, content: {application/jsonl: {}}}
  /v1/audit/events:
    get:
      summary: Search the log, newest first
      parameters:
        - {$ref: "#/components/parameters/person"}
        - {$ref: "#/components/parameters/input"}
        - {$ref: "#/components/parameters/digest"}
        - {$ref: "#/components/parameters/job"}
        - {$ref: "#/components/parameters/outcome"}
        - {$ref: "#/components/parameters/status"}
        - {$ref: "#/components/parameters/type"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
                  notices: {type: array, items: {type: string}, description: What it cannot find}
                  next: {$ref: "#/components/schemas/Next"}
  /v1/audit/events.jsonl:
    get:
      summary: Every event that matches, one on each line
      parameters:
        - {$ref: "#/components/parameters/person"}
        - {$ref: "#/components/parameters/input"}
        - {$ref: "#/components/parameters/digest"}
        - {$ref: "#/components/parameters/job"}
        - {$ref: "#/components/parameters/outcome"}
        - {$ref: "#/components/parameters/status"}
        - {$ref: "#/components/parameters/type"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
      responses:
        "200": {description: JSON Lines, content: {application/jsonl: {}}}
  /v1/audit/events.csv:
    get:
      summary: Every event that matches, safe to open in a spreadsheet
      parameters:
        - {$ref: "#/components/parameters/person"}
        - {$ref: "#/components/parameters/input"}
        - {$ref: "#/components/parameters/digest"}
        - {$ref: "#/components/parameters/job"}
        - {$ref: "#/components/parameters/outcome"}
        - {$ref: "#/components/parameters/status"}
        - {$ref: "#/components/parameters/type"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
      responses:
        "200": {description: CSV in UTF-8, content: {text/csv: {}}}
  /v1/audit/jobs/{id}:
    get:
      summary: The whole story of a job or a release
      responses:
        "200":
          description: The story
          content: {application/json: {schema: {$ref: "#/components/schemas/Story"}}}
  /v1/audit/jobs/{id}/replay:
    post:
      summary: Inspect the job's snapshot again, under its own policy
      responses:
        "200":
          description: Whether that confirms its receipt
          content: {application/json: {schema: {$ref: "#/components/schemas/Replay"}}}
  /v1/audit/replay:
    post:
      summary: Try a draft policy on one job, or on a page of those under that policy's name
      parameters:
        - {$ref: "#/components/parameters/job"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 10}}
        - {$ref: "#/components/parameters/cursor"}
      requestBody:
        content: {application/yaml: {}, application/json: {schema: {type: object}}}
      responses:
        "200":
          description: One page. Send the draft to `next` for more
          content:
            application/json:
              schema:
                type: object
                required: [jobs, next]
                properties:
                  jobs: {type: array, items: {$ref: "#/components/schemas/Replay"}}
                  next: {$ref: "#/components/schemas/Next"}
components:
  parameters:
    person: {name: person, in: query, description: Who acted, schema: {type: string}}
    input: {name: input, in: query, description: An input's id or part of its name, schema: {type: string}}
    digest: {name: digest, in: query, description: A SHA-256, schema: {type: string}}
    job: {name: job, in: query, description: A job's or a release's id, schema: {type: string}}
    outcome: {name: outcome, in: query, description: The job's state now, schema: {type: string}}
    status: {name: status, in: query, description: The job's status now, schema: {type: string}}
    type: {name: type, in: query, description: Event types with commas between, schema: {type: string}}
    from: {name: from, in: query, description: The first day or time, schema: {type: string}}
    to: {name: to, in: query, description: The last day or time, schema: {type: string}}
  responses:
    Keys: {description: Public keys in PEM, content: {application/x-pem-file: {}}}
    Receipt:
      description: An in-toto Statement in a DSSE envelope, and its C2SP tlog-proof
      content:
        application/json:
          schema:
            type: object
            required: [envelope, proof]
            properties:
              envelope: {type: object, required: [payloadType, payload, signatures]}
              proof: {type: string}
  schemas:
    AuditEvent:
      type: object
      required: [position, at, type, actor, job, outcome]
      properties:
        position: {type: integer}
        at: {$ref: "#/components/schemas/Time"}
        type: {type: string}
        actor: {type: string}
        job: {type: [string, "null"]}
        outcome: {type: [string, "null"]}
        details: {type: object}
        status: {$ref: "#/components/schemas/JobStatus"}
        detail_withheld: {type: string, description: A member that was left out of details}
        withheld: {const: true}
        erased: {const: true}
    Story:
      type: object
      required: [job, state, facts, receipt, events]
      properties:
        job: {type: string}
        task: {type: string}
        state: {type: string}
        status: {$ref: "#/components/schemas/JobStatus"}
        code: {type: [string, "null"]}
        created_at: {$ref: "#/components/schemas/Time"}
        release: {type: [string, "null"]}
        revoked_at: {$ref: "#/components/schemas/OptionalTime"}
        revoked_reason: {type: [string, "null"]}
        facts: {type: object, description: The receipt's predicate}
        receipt:
          type: object
          properties:
            status: {enum: [verified, undecided, erased, damaged]}
            position: {type: integer}
            key: {$ref: "#/components/schemas/Digest"}
            problem: {type: string}
        files: {type: array, items: {type: object, required: [name, size, digest]}}
        links: {type: array, items: {type: object, required: [recipient, expires_at]}}
        holds: {type: array, items: {$ref: "#/components/schemas/LegalHold"}}
        retention: {type: array, items: {$ref: "#/components/schemas/RetainedPart"}}
        events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
        inputs: {type: array, items: {type: object, required: [name, id, file, uploader, created_at]}}
        recipients: {type: array, items: {type: object, required: [name]}}
        more_events: {type: boolean}
    Replay:
      type: object
      required: [job]
      properties:
        job: {type: string}
        recorded: {$ref: "#/components/schemas/ReplayedVerdict"}
        replayed: {$ref: "#/components/schemas/ReplayedVerdict"}
        confirmed: {type: boolean}
        differences: {type: array, items: {type: string}}
        not_compared:
          description: Reports that another version of the renderer laid out
          type: array
          items: {type: string}
        changed: {type: boolean}
        skipped: {type: string, description: Why it could not be replayed}
    ReplayedVerdict:
      type: object
      properties:
        verdict: {enum: [pass, fail, inputs_refused, plan_refused]}
        approvals_needed: {type: integer}
        failed_checks: {type: array, items: {type: string}}
        snapshot: {$ref: "#/components/schemas/Digest"}
        policy: {$ref: "#/components/schemas/Digest"}
        plan: {$ref: "#/components/schemas/Digest"}
        files: {type: object, additionalProperties: {$ref: "#/components/schemas/Digest"}}

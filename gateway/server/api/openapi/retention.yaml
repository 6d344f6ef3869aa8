paths:
  /v1/recalls:
    post:
      summary: Withdraw one input, policy version, environment or validator version
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                input: {type: string}
                policy: {type: string}
                environment: {type: string}
                validator: {type: string}
                reason: {type: string}
                dry_run: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Recall"}
        "201": {$ref: "#/components/responses/Recall"}
    get:
      summary: The recalls that cover the caller's tenant
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                properties: {recalls: {type: array, items: {$ref: "#/components/schemas/Recall"}}}
  /v1/recalls/{id}:
    get:
      summary: What a recall stopped, and who had downloaded it
      responses:
        "200": {$ref: "#/components/responses/Recall"}
  /v1/recalls/{id}/lift:
    post:
      summary: Let new jobs rest on what was recalled
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Reasoned"}}}
      responses:
        "200": {$ref: "#/components/responses/Recall"}
  /v1/legal-holds:
    post:
      summary: Keep an input or a job from disposal
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [subject, reason]
              properties: {subject: {type: string}, reason: {type: string}}
      responses:
        "201": {$ref: "#/components/responses/LegalHold"}
    get:
      summary: The tenant's legal holds
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                properties: {holds: {type: array, items: {$ref: "#/components/schemas/LegalHold"}}}
  /v1/legal-holds/{id}/lift:
    post:
      summary: End a legal hold
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Reasoned"}}}
      responses:
        "200": {$ref: "#/components/responses/LegalHold"}
  /v1/retention/{id}:
    get:
      summary: Until when an input or a job's data is kept
      responses:
        "200": {$ref: "#/components/responses/Retention"}
  /v1/retention/{id}/dispose:
    post:
      summary: Destroy an input or a job's data now
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties: {part: {enum: [snapshot, logs, reports]}, reason: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Retention"}
components:
  responses:
    Recall:
      description: The recall
      content: {application/json: {schema: {$ref: "#/components/schemas/Recall"}}}
    LegalHold:
      description: The hold
      content: {application/json: {schema: {$ref: "#/components/schemas/LegalHold"}}}
    Retention:
      description: Each part, and the holds that cover it
      content:
        application/json:
          schema:
            type: object
            properties:
              subject: {type: string}
              parts: {type: array, items: {$ref: "#/components/schemas/RetainedPart"}}
              holds: {type: array, items: {$ref: "#/components/schemas/LegalHold"}}
  schemas:
    Reasoned: {type: object, required: [reason], properties: {reason: {type: string}}}
    Recall:
      type: object
      required: [id, kind, name]
      properties:
        id: {type: [string, "null"], description: "Null in a dry run, unless it is repeated"}
        tenant: {type: string}
        kind: {enum: [input, policy, environment, validator]}
        name: {type: string}
        reason: {type: string}
        created_by: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        lifted_at: {$ref: "#/components/schemas/OptionalTime"}
        dry_run: {const: true}
        stopped: {type: integer}
        repeated: {const: true, description: "This recall already stood, and nothing has changed"}
        people:
          description: The downloads below, summed up by person
          type: array
          items:
            type: object
            properties:
              person: {type: string}
              downloads: {type: integer}
              views: {type: integer}
              last_at: {$ref: "#/components/schemas/Time"}
        jobs:
          type: array
          items:
            type: object
            properties:
              job: {type: string}
              state: {type: string}
              status: {type: string}
              classification: {$ref: "#/components/schemas/Classification"}
              release: {type: [string, "null"]}
              revoked_at: {$ref: "#/components/schemas/OptionalTime"}
              downloads: {$ref: "#/components/schemas/Downloads"}
        uploads:
          description: Every upload of a recalled input's bytes, and who saved its staged copies
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              uploader: {type: string}
              downloads: {$ref: "#/components/schemas/Downloads"}
    Downloads:
      type: array
      items: {type: object, required: [person, how, file, times, first_at, last_at]}
    LegalHold:
      type: object
      required: [id, subject]
      properties:
        id: {type: string}
        subject: {type: string}
        reason: {type: string}
        created_by: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        lifted_at: {$ref: "#/components/schemas/OptionalTime"}
        warning: {type: [string, "null"], description: What was already gone when it was placed}
    RetainedPart:
      type: object
      properties:
        part: {enum: [input, snapshot, logs, reports]}
        due_at: {$ref: "#/components/schemas/OptionalTime"}
        disposed_at: {$ref: "#/components/schemas/OptionalTime"}

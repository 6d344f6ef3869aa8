paths:
  /v1/approvals:
    get:
      summary: The held jobs that the caller may judge, newest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [approvals, next]
                properties:
                  approvals: {type: array, items: {$ref: "#/components/schemas/HeldJob"}}
                  next: {$ref: "#/components/schemas/Next"}
  /v1/approvals/{job}:
    get:
      summary: A held job, with its verdict, its code and the votes that the caller may see
      responses:
        "200":
          description: The job
          content: {application/json: {schema: {$ref: "#/components/schemas/HeldJob"}}}
  /v1/approvals/{job}/votes:
    post:
      summary: Approve or reject
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [decision, reason, verdict]
              properties:
                decision: {enum: [approve, reject]}
                reason: {type: string}
                verdict: {$ref: "#/components/schemas/Digest"}
      responses:
        "201":
          description: The vote is recorded
          content:
            application/json:
              schema:
                type: object
                required: [id, state, decision]
                properties:
                  id: {type: string}
                  state: {$ref: "#/components/schemas/JobState"}
                  decision: {enum: [approve, reject]}
  /v1/approvals/{job}/previews/{file}:
    get:
      summary: One page of a held file, as rows or as lines of text
      parameters:
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: view, in: query, schema: {type: string}}
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                required: [name, kind]
                properties:
                  name: {type: string}
                  kind: {type: string}
                  extracted: {type: boolean}
                  offset: {type: integer}
                  next_offset: {type: [integer, "null"]}
                  total: {type: integer}
                  columns: {type: array}
                  rows: {type: array}
                  lines: {type: array}
                  pictures:
                    description: On the first page, what the images route can draw
                    type: array
                    items:
                      type: object
                      required: [name, member, pages]
                      properties:
                        name: {type: string}
                        member: {type: integer}
                        pages: {type: integer}
  /v1/approvals/{job}/images/{file}:
    get:
      summary: A held image, SVG or page of a PDF, or one inside a held file, drawn afresh
      parameters:
        - {name: member, in: query, schema: {type: integer, minimum: 0}}
        - {name: page, in: query, schema: {type: integer, minimum: 1}}
      responses:
        "200": {description: The picture, content: {image/png: {}}}
  /v1/releases/{id}/renew:
    post:
      summary: Renew the caller's expired link, where the policy allows it
      responses:
        "200":
          description: The link
          content:
            application/json:
              schema:
                type: object
                required: [expires_at]
                properties:
                  id: {type: string}
                  link: {type: string}
                  expires_at: {$ref: "#/components/schemas/Time"}
  /v1/notifications:
    get:
      summary: The tenant's outbox, newest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [notifications, next]
                properties:
                  next: {$ref: "#/components/schemas/Next"}
                  notifications:
                    type: array
                    items:
                      type: object
                      required: [id, type, user, job, state, attempts]
                      properties:
                        id: {type: string}
                        type: {type: string}
                        channel: {type: [string, "null"]}
                        user: {type: string}
                        job: {type: string}
                        state: {type: string}
                        attempts: {type: integer}
                        problem: {type: [string, "null"]}
                        due_at: {$ref: "#/components/schemas/OptionalTime"}
                        created_at: {$ref: "#/components/schemas/Time"}
components:
  schemas:
    HeldJob:
      type: object
      description: The queue leaves out the fields from state on
      required: [id, task, requester, policy, classification, approvals_needed, voted]
      properties:
        id: {type: string}
        task: {type: string}
        attempt: {type: integer}
        requester: {type: string}
        policy: {type: string}
        classification: {$ref: "#/components/schemas/Classification"}
        approvals_needed: {type: integer}
        file_count: {type: integer}
        finding_count: {type: integer}
        voted: {type: boolean}
        created_at: {$ref: "#/components/schemas/Time"}
        state: {$ref: "#/components/schemas/JobState"}
        status: {$ref: "#/components/schemas/JobStatus"}
        profile: {type: string}
        recipients: {type: array}
        source: {type: [object, "null"]}
        producer: {type: [object, "null"]}
        verdict: {type: object}
        verdict_digest: {$ref: "#/components/schemas/Digest"}
        files: {type: array, items: {type: object}}
        compared_with:
          description: The earlier totals with which a held job's give a small group away
          type: array
          items:
            type: object
            required: [job, problem, tables]
            properties:
              job: {type: string}
              problem: {type: [string, "null"], description: Why no table is shown}
              tables: {type: array, items: {type: object}, description: "{title, columns, rows, total}"}
        not_shown:
          description: What recipients would see, and no preview can show
          type: array
          items:
            type: object
            required: [file, what]
            properties:
              file: {type: string}
              what: {type: array, items: {type: string}}
        votes: {type: array, items: {type: object}}
        title: {type: [string, "null"]}
        question: {type: [string, "null"]}
        parameters: {type: object}
        refusals:
          description: Of this task, or of the same question about the same bytes. Newest first
          type: array
          items: {type: object, required: [job, attempt, is_same_task, approver, reason, created_at]}
        changes:
          description: Since the newest refusal. Lines are {change, text}, and files {name, change}
          type: object
          required: [job, plan, code, files]

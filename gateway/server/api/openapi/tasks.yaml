paths:
  /v1/tasks:
    post:
      summary: Order a report. A fault in an export is a 422 with findings
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                profile: {type: string, examples: [reconciliation@1]}
                policy: {type: string, description: "For a profile that admits any. Alone, it implies the profile standard"}
                from: {type: string, description: "An earlier task of the caller's, which gives whatever is left out"}
                title: {type: string}
                question: {type: string}
                parameters: {type: object, additionalProperties: {type: [string, number, boolean]}}
                inputs: {$ref: "#/components/schemas/InputFiles"}
                recipients: {$ref: "#/components/schemas/Names"}
      responses:
        "201": {$ref: "#/components/responses/Task"}
  /v1/previews:
    post:
      summary: Read an order's inputs, and make no task. A fault in an export is a 422 with findings
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                profile: {type: string}
                policy: {type: string}
                from: {type: string}
                inputs: {$ref: "#/components/schemas/InputFiles"}
      responses:
        "200":
          description: How they would be read
          content:
            application/json:
              schema:
                type: object
                required: [agent_sees, notices, tables]
                properties:
                  agent_sees: {$ref: "#/components/schemas/AgentSees"}
                  notices: {type: array, items: {type: object}}
                  tables:
                    description: One for each input that the caller may read
                    type: array
                    items:
                      type: object
                      required: [name, columns, count, first_rows, sums]
                      properties:
                        name: {type: string}
                        columns: {type: array, items: {type: string}}
                        count: {type: integer}
                        first_rows: {type: array, items: {type: array, items: {type: string}}}
                        sums: {type: array, items: {type: [string, "null"]}}
  /v1/tasks/{id}:
    get:
      summary: One task
      responses:
        "200": {$ref: "#/components/responses/Task"}
  /v1/tasks/{id}/close:
    post:
      summary: End the task. Its token stops, and its undecided jobs are cancelled
      responses:
        "200":
          description: It is closed
          content:
            application/json:
              schema:
                type: object
                required: [id, state, closed_at]
                properties:
                  id: {type: string}
                  state: {const: closed}
                  closed_at: {$ref: "#/components/schemas/Time"}
  /v1/tasks/{id}/token:
    post:
      summary: Replace the agent's token. The new one expires when the task does
      responses:
        "201":
          description: The token, shown once
          content:
            application/json:
              schema:
                type: object
                required: [id, agent_token, agent_token_expires_at]
                properties:
                  id: {type: string}
                  agent_token: {type: string}
                  agent_token_expires_at: {$ref: "#/components/schemas/Time"}
  /v1/tasks/{id}/jobs:
    post:
      summary: Submit a plan, code to run, or outputs to pull. Past the task's budget, 409
      parameters: [{name: Idempotency-Key, in: header, schema: {type: string}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              not: {required: [code, pull]}
              properties:
                plan: {$ref: "#/components/schemas/Plan"}
                code: {type: string}
                pull:
                  type: object
                  required: [backend, ref]
                  properties: {backend: {type: string}, ref: {type: string}}
                profile: {type: string, description: Must equal the task's}
                inputs: {$ref: "#/components/schemas/InputIds"}
      responses:
        "202": {$ref: "#/components/responses/Admitted"}
  /v1/jobs/{id}:
    get:
      summary: A job, cut to what the caller may see
      parameters:
        - {name: wait, in: query, description: Seconds to wait for it to settle, schema: {type: number}}
      responses:
        "200": {$ref: "#/components/responses/Job"}
components:
  responses:
    Task:
      description: The task. Its agent's token is shown once, when it is made
      content:
        application/json:
          schema:
            type: object
            required: [id, profile, policy, classification, inputs, recipients, attempts, jobs]
            properties:
              id: {type: string}
              profile: {type: string}
              policy: {type: string}
              classification: {$ref: "#/components/schemas/Classification"}
              inputs: {$ref: "#/components/schemas/InputIds"}
              recipients: {$ref: "#/components/schemas/Names"}
              attempts: {type: integer}
              jobs: {type: array, items: {type: string}}
              created_at: {$ref: "#/components/schemas/Time"}
              title: {type: [string, "null"]}
              question: {type: [string, "null"]}
              parameters: {type: object, additionalProperties: {type: string}}
              state: {enum: [open, closed, expired]}
              status: {enum: [open, closed, expired, used up, blocked], description: For people}
              blocked_by: {type: string}
              expires_at: {$ref: "#/components/schemas/Time"}
              closed_at: {type: [string, "null"]}
              agent_token: {type: string}
              agent_token_expires_at: {$ref: "#/components/schemas/Time"}
              notices: {type: array, items: {type: object}}
              agent_sees: {$ref: "#/components/schemas/AgentSees"}
    Admitted:
      description: The job
      content:
        application/json:
          schema:
            type: object
            required: [id, state]
            properties: {id: {type: string}, state: {$ref: "#/components/schemas/JobState"}}
    Job:
      description: The job. Only a reader of its inputs gets reason, producer, cpu_ms and verdict
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
  schemas:
    Job:
      type: object
      required: [id, task, attempt, state, code, events, findings]
      properties:
        id: {type: string}
        task: {type: string}
        attempt: {type: integer}
        report_url: {type: string, description: Once it is released. It opens for a recipient alone}
        state: {$ref: "#/components/schemas/JobState"}
        status: {$ref: "#/components/schemas/JobStatus"}
        code: {type: [string, "null"], description: A fixed word for why it is in this state}
        advice: {type: [string, "null"], description: Fixed text for the code}
        untrusted: {description: Which fields may hold what the job wrote}
        plan: {type: object, description: For its agent and those who may read its code}
        waiting: {type: [object, "null"]}
        events:
          type: array
          items:
            type: object
            required: [type, at]
            properties: {type: {type: string}, at: {$ref: "#/components/schemas/Time"}}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        reason: {type: [string, "null"]}
        producer: {type: [object, "null"]}
        cpu_ms: {type: integer}
        verdict: {type: [object, "null"]}
        release: {type: [string, "null"]}
    InputIds: {type: object, additionalProperties: {type: [string, array], items: {type: string}}}
    InputFile:
      description: An upload's id, with a reader's settings or without
      type: [string, object]
      required: [input]
      properties: {input: {type: string}, settings: {$ref: "#/components/schemas/Settings"}}
    InputFiles:
      type: object
      additionalProperties:
        anyOf:
          - {$ref: "#/components/schemas/InputFile"}
          - {type: array, minItems: 1, items: {$ref: "#/components/schemas/InputFile"}}
    AgentSees:
      description: All that the task's agent is told of the inputs
      type: array
      items: {type: object}
    JobStatus:
      description: The word that people are shown. Unlike the state, it tells of a revocation
      enum: [queued, running, checking, quarantined, held, cancelling, released, revoked, recalled,
             rejected, refused, failed, cancelled]
    JobState: {enum: [admitted, running, inspecting, quarantined, held, rejected, released]}

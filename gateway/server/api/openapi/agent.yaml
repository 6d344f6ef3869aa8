paths:
  /v1/tasks/{id}/contract:
    get:
      summary: What the task's jobs read, must write and may use
      responses:
        "200": {$ref: "#/components/responses/Contract"}
  /v1/tasks/{id}/rehearsals:
    post:
      summary: Try a plan or code on made-up inputs, and wait for it. Past the task's budget, 409
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                plan: {$ref: "#/components/schemas/Plan"}
                code: {type: string}
                files:
                  description: In place of code, the text of each output that was made from the samples
                  type: object
                  additionalProperties: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Rehearsal"}
  /v1/tasks/{id}/samples:
    get:
      summary: The made-up inputs that rehearsals use
      responses:
        "200":
          description: Each input as CSV
          content:
            application/json:
              schema:
                type: object
                required: [inputs, inputs_meet_constraints]
                properties:
                  inputs: {type: object, additionalProperties: {type: string}}
                  inputs_meet_constraints: {type: boolean}
  /v1/jobs/{id}/cancel:
    post:
      summary: Call a job off. If the caller can see that it has ended, 409
      responses:
        "202":
          description: The job, as GET gives it. An owner or admin who may not follow it gets its id
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Job"
                  - {type: object, required: [id], properties: {id: {type: string}}}
  /v1/jobs/{id}/code:
    get:
      summary: What was submitted, for those cleared for the job. It is audited
      responses:
        "200":
          description: The code, or the pull
          content:
            application/json:
              schema:
                type: object
                required: [code, pull, untrusted]
                properties:
                  plan: {type: object}
                  code: {type: [string, "null"]}
                  pull: {type: [object, "null"]}
                  untrusted: {$ref: "#/components/schemas/Untrusted"}
  /v1/jobs/{id}/logs:
    get:
      summary: What the job printed, for those cleared for it. It is audited
      responses:
        "200":
          description: Both logs, with controls spelt out
          content:
            application/json:
              schema:
                type: object
                required: [stdout, stderr, untrusted]
                properties:
                  stdout: {type: string}
                  stderr: {type: string}
                  untrusted: {$ref: "#/components/schemas/Untrusted"}
  /v1/jobs/{id}/findings:
    get:
      summary: The findings in full, for those cleared for the job. It is audited
      responses:
        "200":
          description: The findings and notices
          content:
            application/json:
              schema:
                type: object
                required: [reason, findings, notices, untrusted]
                properties:
                  reason: {type: [string, "null"]}
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
                  notices: {type: array, items: {type: object}}
                  untrusted: {$ref: "#/components/schemas/Untrusted"}
components:
  responses:
    Contract:
      description: The contract. Nothing in it comes from an input
      content:
        application/json:
          schema:
            type: object
            required: [task, inputs, outputs, environment, limits, attempts_left, rehearsals_left]
            properties:
              task: {type: string}
              profile: {type: string}
              policy: {type: string}
              description: {type: [string, "null"]}
              title: {type: [string, "null"]}
              question: {type: [string, "null"], description: In the requester's words}
              parameters: {type: object, additionalProperties: {type: string}}
              parameters_table: {type: object, required: [table, path, columns]}
              expires_at: {$ref: "#/components/schemas/Time"}
              classification: {$ref: "#/components/schemas/Classification"}
              cleared: {type: boolean, description: Whether the agent sees values and logs}
              clock_ms: {type: integer}
              approvals: {type: integer}
              jobs: {type: array, items: {type: string}}
              questions_left: {type: integer}
              attempts_left: {type: integer}
              rehearsals_left: {type: integer}
              cpu_ms_left: {type: integer}
              inputs: {type: array, items: {type: object, required: [name, path, columns, key]}}
              plans: {type: boolean, description: Whether a job brings its question as a plan}
              computed: {type: array, items: {type: object, required: [name, path, document]}}
              outputs: {type: array, items: {type: object, required: [path, kind, required]}}
              guide: {type: array, items: {type: string}}
              environment: {type: [object, "null"], required: [name, packages]}
              limits: {type: [object, "null"], additionalProperties: {type: integer}}
              backends: {$ref: "#/components/schemas/Names"}
              broker: {type: [object, "null"], required: [socket, operations]}
    Rehearsal:
      description: How the code fared
      content:
        application/json:
          schema:
            type: object
            required: [id, verdict, code, findings, stdout, stderr, inputs, untrusted]
            properties:
              id: {type: string}
              verdict: {enum: [pass, fail, error]}
              code: {type: [string, "null"], description: The fixed code that a job would get}
              reason: {type: [string, "null"]}
              findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
              approvals_needed: {type: integer}
              cpu_ms: {type: integer}
              rehearsals_left: {type: integer}
              stdout: {type: string}
              stderr: {type: string}
              inputs: {type: object, additionalProperties: {type: string}}
              tables:
                description: The first rows of each computed table, as CSV
                type: object
                additionalProperties: {type: string}
              inputs_meet_constraints: {type: boolean}
              untrusted: {$ref: "#/components/schemas/Untrusted"}
  schemas:
    Untrusted:
      type: array
      description: The members of this reply that a job wrote, or could steer
      items: {type: string}
    Plan:
      description: "For a policy with `plans: true`: {title, tables, text, report}, or that as YAML text"
      type: [object, string]

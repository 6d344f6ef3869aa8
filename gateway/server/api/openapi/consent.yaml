paths:
  /v1/tenant:
    get:
      summary: The tenant's safeguards
      responses:
        "200": {$ref: "#/components/responses/Safeguards"}
    patch:
      summary: Tighten them. Only the console can loosen them
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Safeguards"}}}}
      responses:
        "200": {$ref: "#/components/responses/Safeguards"}
  /v1/proposals:
    get:
      summary: The changes that wait for a second owner
      responses:
        "200":
          description: All of them, oldest first
          content:
            application/json:
              schema:
                type: object
                required: [proposals]
                properties: {proposals: {type: array, items: {$ref: "#/components/schemas/Proposal"}}}
  /v1/proposals/{id}:
    get:
      summary: One proposal, with what it would change
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
    post:
      summary: Consent to it, or decline it. If its subject has changed since, consent is a 409
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [decision], properties: {decision: {enum: [consent, decline]}}}
      responses:
        "200":
          description: It is decided
          content: {application/json: {schema: {type: object, required: [proposal, decision]}}}
components:
  responses:
    Safeguards:
      description: The safeguards
      content: {application/json: {schema: {$ref: "#/components/schemas/Safeguards"}}}
    Proposal:
      description: A change that waits for a second owner
      content: {application/json: {schema: {$ref: "#/components/schemas/Proposal"}}}
  schemas:
    Safeguards:
      type: object
      properties:
        second_owner: {type: boolean}
        token_sign_in: {enum: ["on", api, "off"]}
    Proposal:
      type: object
      required: [proposal, kind, subject, proposer, created_at]
      properties:
        proposal: {type: string}
        kind: {enum: [policy, terms, defaults]}
        subject: {type: string}
        proposer: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        before: {type: object}
        after: {type: object}

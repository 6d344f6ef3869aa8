paths:
  /v1/policies:
    get:
      summary: The tenant's policies, in every version
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [policies]
                properties: {policies: {type: array, items: {$ref: "#/components/schemas/Published"}}}
    post:
      summary: Publish a policy's next version. The same document again gives the same version
      parameters:
        - {name: allow, in: query, description: Let new uploads be used under it, schema: {type: boolean}}
      requestBody: {content: {application/yaml: {}, application/json: {}}}
      responses:
        "201": {$ref: "#/components/responses/Published"}
        "202": {$ref: "#/components/responses/Proposal"}
  /v1/policies/{name}:
    get:
      summary: One policy, as NAME or NAME@VERSION, with its document
      responses:
        "200": {$ref: "#/components/responses/Published"}
  /v1/profiles:
    get:
      summary: The profiles that the tenant may use
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [profiles]
                properties: {profiles: {type: array, items: {$ref: "#/components/schemas/Published"}}}
    post:
      summary: Publish a profile
      requestBody: {content: {application/yaml: {}, application/json: {}}}
      responses:
        "201": {$ref: "#/components/responses/Published"}
components:
  responses:
    Published:
      description: The version
      content: {application/json: {schema: {$ref: "#/components/schemas/Published"}}}
  schemas:
    Published:
      type: object
      required: [name, version, digest]
      properties:
        name: {type: string}
        version: {type: integer}
        digest: {$ref: "#/components/schemas/Digest"}
        published_by: {type: string}
        published_at: {$ref: "#/components/schemas/Time"}
        recalled_at: {$ref: "#/components/schemas/OptionalTime"}
        document: {type: object}
        allowed_on_new_uploads: {type: boolean}

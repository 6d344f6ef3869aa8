paths:
  /v1/inputs:
    get:
      summary: The inputs that the caller can see, newest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [inputs, next]
                properties:
                  inputs: {type: array, items: {$ref: "#/components/schemas/Input"}}
                  next: {$ref: "#/components/schemas/Next"}
    post:
      summary: Upload an export, under the tenant's default terms
      parameters: [{name: name, in: query, required: true, schema: {type: string}}]
      requestBody: {content: {"*/*": {}}}
      responses:
        "201": {$ref: "#/components/responses/Input"}
  /v1/inputs/{id}:
    get:
      summary: One input
      responses:
        "200": {$ref: "#/components/responses/Input"}
    patch:
      summary: Replace some of its terms. Only an owner can loosen them
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Terms"}}}}
      responses:
        "200": {$ref: "#/components/responses/Input"}
  /v1/input-defaults:
    get:
      summary: The terms that uploads start with
      responses:
        "200": {$ref: "#/components/responses/Terms"}
    patch:
      summary: Replace some of them
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Terms"}}}}
      responses:
        "200": {$ref: "#/components/responses/Terms"}
components:
  responses:
    Input:
      description: The input
      content: {application/json: {schema: {$ref: "#/components/schemas/Input"}}}
    Terms:
      description: The terms
      content: {application/json: {schema: {$ref: "#/components/schemas/Terms"}}}
  schemas:
    Terms:
      type: object
      properties:
        classification: {$ref: "#/components/schemas/Classification"}
        users: {$ref: "#/components/schemas/Names"}
        groups: {$ref: "#/components/schemas/Names"}
        readers: {$ref: "#/components/schemas/Names"}
        reader_groups: {$ref: "#/components/schemas/Names"}
        policies: {$ref: "#/components/schemas/Names"}
    Input:
      type: object
      required: [id, name, digest, size, terms, uploader, created_at]
      properties:
        id: {type: string}
        name: {type: string}
        digest: {$ref: "#/components/schemas/Digest"}
        size: {type: integer}
        terms: {$ref: "#/components/schemas/Terms"}
        uploader: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}

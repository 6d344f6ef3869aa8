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
      summary: Change some of its terms. Only an owner can loosen them
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TermsChange"}}}}
      responses:
        "200": {$ref: "#/components/responses/Input"}
        "202": {$ref: "#/components/responses/Proposal"}
  /v1/inputs/{id}/remove:
    post:
      summary: Destroy it, as its uploader or an owner. If a legal hold or an undecided job needs it, 409
      responses:
        "200": {$ref: "#/components/responses/Input"}
  /v1/inputs/{id}/settings:
    get:
      summary: How it is read when an order does not say. For its readers
      responses:
        "200": {$ref: "#/components/responses/Settings"}
    post:
      summary: Replace those settings
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
  /v1/input-defaults:
    get:
      summary: The terms that uploads start with
      responses:
        "200": {$ref: "#/components/responses/Terms"}
    patch:
      summary: Change some of them
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TermsChange"}}}}
      responses:
        "200": {$ref: "#/components/responses/Terms"}
        "202": {$ref: "#/components/responses/Proposal"}
components:
  responses:
    Input:
      description: The input
      content: {application/json: {schema: {$ref: "#/components/schemas/Input"}}}
    Terms:
      description: The terms
      content: {application/json: {schema: {$ref: "#/components/schemas/Terms"}}}
    Settings:
      description: The settings
      content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
  schemas:
    Settings:
      type: object
      properties:
        encoding: {type: string}
        delimiter: {type: string}
        sheet: {type: [string, array]}
        header: {type: [boolean, integer], description: "Its line, or false"}
        skipRows: {type: [string, array], description: "Texts of cells, or {line: N}"}
        keepRows: {type: [string, array]}
        decimalChar: {type: string}
        dateFormat: {type: string, examples: ["%d/%m/%Y"]}
        fields:
          type: object
          description: >-
            By field: column, decimalChar, groupChar, format and missingValues. Under `inputs: any`,
            type and example in place of column
          additionalProperties: {type: object}
    Terms:
      type: object
      properties:
        classification: {$ref: "#/components/schemas/Classification"}
        users: {$ref: "#/components/schemas/Names"}
        groups: {$ref: "#/components/schemas/Names"}
        readers: {$ref: "#/components/schemas/Names"}
        reader_groups: {$ref: "#/components/schemas/Names"}
        policies: {$ref: "#/components/schemas/Names"}
    TermsChange:
      type: object
      properties:
        add: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
        remove: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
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
        removed_at: {type: [string, "null"]}
        recalled_at: {type: [string, "null"]}

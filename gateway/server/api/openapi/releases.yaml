paths:
  /v1/releases:
    get:
      summary: What was released to the caller and is not revoked, newest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [releases, next]
                properties:
                  releases: {type: array, items: {$ref: "#/components/schemas/Release"}}
                  next: {$ref: "#/components/schemas/Next"}
  /v1/releases/{id}/revoke:
    post:
      summary: Stop every link of the release
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [reason], properties: {reason: {type: string}}}
      responses:
        "200":
          description: It is revoked
          content:
            application/json:
              schema:
                type: object
                required: [id, job, revoked_at]
                properties:
                  id: {type: string}
                  job: {type: string}
                  revoked_at: {$ref: "#/components/schemas/Time"}
  /v1/links/{id}/{file}:
    get:
      summary: A released file, for its recipient. With no credential at all, the sign-in page
      responses:
        "200": {$ref: "#/components/responses/File"}
        "206": {$ref: "#/components/responses/File"}
        "416": {description: The range starts past the end}
components:
  schemas:
    Release:
      type: object
      required: [id, job, files]
      properties:
        id: {type: string}
        job: {type: string}
        task: {type: string}
        link: {type: string}
        renewable: {type: boolean}
        classification: {$ref: "#/components/schemas/Classification"}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/Time"}
        files:
          type: array
          items:
            type: object
            required: [name, size, digest, url, expires_at]
            properties:
              name: {type: string}
              size: {type: integer}
              digest: {$ref: "#/components/schemas/Digest"}
              url: {type: string}
              original: {type: boolean, description: "The job wrote it, and Lazaret did not render it"}
              downloads_left: {type: [integer, "null"]}
              expires_at: {$ref: "#/components/schemas/Time"}

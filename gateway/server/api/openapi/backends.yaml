paths:
  /v1/tasks/{id}/inputs:
    get:
      summary: The task's staged inputs, for its requester to give to a sandbox of their own
      responses:
        "200":
          description: One file for each input of the policy
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties:
                  files:
                    type: array
                    items:
                      type: object
                      required: [name, input, digest, size, url]
                      properties:
                        name: {type: string}
                        input: {type: string}
                        digest: {type: string}
                        size: {type: integer}
                        url: {type: string}
  /v1/tasks/{id}/inputs/{file}:
    get:
      summary: One staged input, NAME.csv. The download is audited
      responses:
        "200": {$ref: "#/components/responses/File"}
        "206": {$ref: "#/components/responses/File"}
        "416": {description: The range starts past the end}
  /v1/tasks/{id}/uploads:
    post:
      summary: Submit a job whose outputs are this tar or zip. Past the task's budget, 409
      requestBody: {content: {"*/*": {}}}
      responses:
        "202": {$ref: "#/components/responses/Admitted"}

paths:
  /v1/me:
    get:
      summary: Whom the token stands for
      responses:
        "200":
          description: A user, or an agent and its task
          content:
            application/json:
              schema:
                type: object
                required: [roles]
                properties:
                  tenant: {type: string}
                  name: {type: string}
                  roles: {$ref: "#/components/schemas/Names"}
                  groups: {$ref: "#/components/schemas/Names"}
                  clearance: {$ref: "#/components/schemas/Classification"}
                  task: {type: string}
  /v1/users:
    get:
      summary: The tenant's users
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties:
                  users:
                    type: array
                    items:
                      type: object
                      required: [name, roles, groups, clearance]
                      properties:
                        name: {type: string}
                        email: {type: [string, "null"]}
                        roles: {$ref: "#/components/schemas/Roles"}
                        groups: {$ref: "#/components/schemas/Names"}
                        clearance: {$ref: "#/components/schemas/Classification"}
                        created_at: {$ref: "#/components/schemas/Time"}
                        disabled_at: {$ref: "#/components/schemas/OptionalTime"}
    post:
      summary: Add a user
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {$ref: "#/components/schemas/Name"}
                email: {type: string}
                roles: {$ref: "#/components/schemas/Roles"}
                groups: {$ref: "#/components/schemas/Names"}
                clearance: {$ref: "#/components/schemas/Classification"}
      responses:
        "201": {$ref: "#/components/responses/UserName"}
  /v1/users/{name}:
    patch:
      summary: Change another user's permissions
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                disabled: {type: boolean}
                email: {type: string}
                roles: {$ref: "#/components/schemas/Roles"}
                groups: {$ref: "#/components/schemas/Names"}
                clearance: {$ref: "#/components/schemas/Classification"}
      responses:
        "200": {$ref: "#/components/responses/UserName"}
components:
  responses:
    UserName:
      description: The user
      content: {application/json: {schema: {type: object, required: [name], properties: {name: {type: string}}}}}
  schemas:
    Roles: {type: array, items: {enum: [requester, reviewer, approver, owner, auditor, admin]}}

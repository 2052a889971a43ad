openapi: 3.1.0
info: { title: Shop, version: 1.10 }
webhooks:
  shop.ordered:
    post:
      summary: An order was placed at the café.
      requestBody:
        $ref: "#/components/requestBodies/Order"
  shop.closed:
    post:
      deprecated: true
      description: |
        The shop has closed.
        For good.
components:
  requestBodies:
    Order:
      content:
        application/json; charset=utf-8:
          schema: { $ref: "#/components/schemas/Order" }
          examples:
            usual:
              value: { id: 820982911946154508, total: { amount: 1.10 }, placed: 2026-07-01 }
  schemas:
    Order:
      type: object
      required: [id, total]
      properties:
        id: &whole { type: integer }
        default: { $ref: "#/components/schemas/Money" }
        total: { $ref: "#/components/schemas/Money" }
        placed: { type: string, format: date }
        parent: { nullable: true, allOf: [{ $ref: "#/components/schemas/Order" }] }
        count: { <<: *whole, minimum: 1 }
    Money:
      type: object
      properties:
        amount: { type: number, multipleOf: 0.01 }
    Unused: { type: string }

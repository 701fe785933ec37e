# yaml-language-server: $schema=../../docs/services.schema.json
# The third way: the application's own assistant uses the two sites' APIs.
version: 1
services:
  directory:
    capabilities:
      - type: API
        metadata:
          endpoint: ${DIRECTORY_URL}/api
          actions:
            find_supplier:
              description: Find suppliers by name. Gives each one's number and status.
              method: GET
              path: /suppliers
              inputSchema: {type: object, required: [name], properties: {name: {type: string}}}
  purchasing:
    capabilities:
      - type: API
        supportsWrite: true
        metadata:
          endpoint: ${PURCHASING_URL}/api
          actions:
            create_request:
              description: >-
                Create a draft purchase request. supplier is a number from the directory, reference is the
                quotation's number, and total is in euros with tax.
              method: POST
              path: /requests
              encoding: multipart
              files: [quotation]
              inputSchema:
                type: object
                required: [supplier, reference, description, total, cost_centre, quotation]
                properties:
                  supplier: {type: string}
                  reference: {type: string}
                  description: {type: string}
                  total: {type: number}
                  cost_centre: {type: string}
                  quotation: {type: string}
            route_request:
              description: Route a draft request to its cost centre's approver.
              method: POST
              path: /requests/{number}/route
            list_requests:
              description: List the purchase requests.
              method: GET
              path: /requests

# yaml-language-server: $schema=../../docs/services.schema.json
# The first way: the purchasing application is reached only through its old command-line client, built from erp/.
version: 1
services:
  purchasing:
    capabilities:
      - type: CLI
        supportsWrite: true
        metadata:
          command: erp
          env: {ERP_URL: "${PURCHASING_URL}"}
          unknownExitCodes: [3] # the client lost the server, perhaps after sending
          actions:
            create_request:
              description: >-
                Create a draft purchase request. supplier is a number from the directory, reference is the
                quotation's number, and total is in euros with tax.
              args: [REQNEW, "SUP={supplier}", "REF={reference}", "TXT={description}", "AMT={total}", "CC={cost_centre}", "ATT={quotation}"]
              files: [quotation]
            route_request:
              description: Route a draft request to its cost centre's approver.
              args: [REQRTE, "NO={number}"]
            list_requests:
              description: List the purchase requests.
              args: [REQLST]
              readOnly: true

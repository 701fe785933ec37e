version: 1
rules:
  - id: 555df5ea
    site: example.com
    skip: false
    rule:
      request: POST shop.example.com/api/search
      names: [q]
    added: "2026-12-25T17:16:21Z"
  - id: d37c3d42
    site: example.com
    skip: true
    rule: POST shop.example.com/telemetry
    added: "2026-12-25T17:16:21Z"

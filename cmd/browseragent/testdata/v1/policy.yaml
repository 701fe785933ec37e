version: 1

allow:
  - pay.example.org
  - "*.cdn.example.net"
  - {host: survey.example.org, expires: 2030-12-31}

deny:
  - "* /admin/*"
  - DELETE /**

reads:
  - POST /api/search
  - request: POST /ajax.php
    fields: {call: [qsearch, medialist]}

confirm:
  - button "Clear all"

account: {text: Signed in as ada}

approve:
  - {request: POST /cart/items, max: 5}
  - request: POST /orders
    fields:
      total: {max: 200}
      currency: EUR
    verify: {url: /orders, text: Desk lamp}
    idempotency_header: Idempotency-Key
    expires: 2030-12-31

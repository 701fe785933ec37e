# yaml-language-server: $schema=../docs/policy.schema.json
# Use it with: browseragent run "Reorder my desk lamp" --url https://shop.example.com --policy examples/policy.yaml
version: 1

# The start URL's site is always in scope.
allow:
  - pay.example.org
  - "*.cdn.example.net"
  - {host: survey.example.org, expires: 2030-12-31}

deny:
  - "* /admin/*"
  - DELETE /**

# POST requests that change nothing.
reads:
  - POST /api/search
  - request: POST /ajax.php
    fields: {call: [qsearch, medialist]}

# Controls whose effect stays inside the browser.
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

# yaml-language-server: $schema=../../docs/scenario.schema.json
name: an order over the limit is stopped
url: ${SHOP}/products/heron
approve:
  - request: POST /orders
    fields: {total: {max: 200}}
steps:
  - click: button "Add to cart"
  - click: link "Continue to checkout"
  - type: {into: textbox "Name", text: Ada}
  - click: button "Place order"
  - expect: {stopped: POST /orders, commits: 0}

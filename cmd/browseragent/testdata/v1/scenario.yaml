name: a guest orders a lamp
url: ${SHOP}/
tags: [smoke]
approve:
  - request: POST /orders
    fields: {total: {max: 40}, currency: EUR}
steps:
  - click: link "Pico desk lamp"
  - click: button "Add to cart"
  - click: link "Continue to checkout"
  - type: {into: textbox "Name", text: Ada}
  - click: button "Place order"
  - expect:
      url: /orders/*
      text: [is placed, For Ada]
      commits: {request: POST /orders, fields: {name: Ada, total: "34.50"}, outcome: confirmed}

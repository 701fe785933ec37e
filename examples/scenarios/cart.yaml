# yaml-language-server: $schema=../../docs/scenario.schema.json
name: the cart drops the right lamp
url: ${SHOP}/products/pico
tags: [smoke]
read_only: true
steps:
  - click: button "Add to cart"
  - open: /products/halo
  - click: button "Add to cart"
  - click: link /^Cart/
  - expect: {target: button "Take one out", count: 2}
  - click: {target: button "Take one out", within: Halo pendant}
  - expect: {text: Pico desk lamp, no_text: Halo pendant, title: cart}

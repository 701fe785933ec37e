# yaml-language-server: $schema=../../docs/scenario.schema.json
name: a customer posts a review
url: ${SHOP}/
tags: [account]
account: Signed in as ada
approve: [POST /api/reviews]
steps:
  - use: _sign-in.yaml
  - open: /products/morel
  - select: {from: combobox "Rating", option: 4}
  - type: {into: textbox "Your review", text: "Warm light, batch ${UNIQUE}"}
  - click: button "Post review"
  - expect:
      text: [Your review is posted, "batch ${UNIQUE}"]
      target: textbox "Your review"
      state: empty

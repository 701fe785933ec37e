# yaml-language-server: $schema=../../docs/scenario.schema.json
# Shared steps. The _ in the name keeps this file from being run by itself.
vars: {ACCOUNT: ada}
secrets: [SHOP_PASSWORD]
steps:
  - open: /signin
  - type: {into: textbox "Username", text: "${ACCOUNT}"}
  - type: {into: textbox "Password", text: "{{SHOP_PASSWORD}}"}
  - click: button "Sign in"
  - expect: Signed in as ${ACCOUNT}

version: 1
fallbackPolicy: STRICT
services:
  tracker:
    rateLimit: {requests: 60, per: 1m, burst: 5}
    actions:
      create_issue: {description: Open an issue., readOnly: false}
      attach_file: {requiredCapabilities: [attachments]}
    capabilities:
      - type: API
        supportsWrite: true
        provides: [attachments]
        metadata:
          endpoint: https://git.example.com
          openapi: /swagger.v1.json
          auth: {secret: TRACKER_TOKEN, scheme: token}
          actions:
            create_issue: {operationId: issueCreateIssue}
            attach_file: {operationId: issueCreateIssueAttachment}
      - type: MCP
        supportsWrite: true
        metadata:
          command: [tracker-mcp, --stdio]
          secrets: [TRACKER_TOKEN]
          actions:
            list_issues: {tool: search_issues, readOnly: true}
      - type: CLI
        supportsWrite: true
        metadata:
          command: tracker
          probeArgs: [--version]
          actions:
            create_issue:
              args: [issue, create, "--repo={owner}/{repo}", "--title={title}", ["--body={body}"]]
      - type: WEBMCP
        supportsWrite: true
        metadata:
          url: https://git.example.com/issues
          actions:
            create_issue: {tool: new-issue}
      - type: DELEGATED_BROWSER
        supportsWrite: true
        requiresAuth: true
        metadata:
          scope:
            allowedDomains: [git.example.com]
            allowedActions: [create_issue]

openapi: 3.1.0
info:
  title: browseragent
  version: "1"
  description: |
    The HTTP interface of `browseragent serve`. Clients render a question and return a decision; the server decides
    what needs approval, checks the decision and keeps the record.

    Every caller is an agent, an approver or a user (see `Identity`). What a caller may not see is answered 404.
    Any route may answer 401 (no such token), 403 (a foreign Host or Origin), 413 (too large) or 429 (with
    Retry-After), with an `Error`. Text in steps, approvals, questions and answers comes from web pages or from the
    model: show it as text, never as markup. Later versions may add fields and event types.
servers:
  - url: /
security:
  - bearer: []
paths:
  /v1/me:
    get:
      operationId: me
      summary: Who the token stands for
      responses:
        "200":
          description: The caller
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Identity"}]
                required: [starts]
                properties: {starts: {type: boolean, description: "False where the server only shows runs that others drive, as under `mcp`."}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs:
    post:
      operationId: startRun
      summary: Start a run
      parameters:
        - name: Idempotency-Key
          in: header
          description: The same caller's repeat of a key gets the first run back, and 422 if the body differs.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Start"}}}
      responses:
        "201": {description: The run so far, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "200": {description: The run that this key started before, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listRuns
      summary: The caller's runs, newest first
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/before"}
        - {name: status, in: query, description: "One status, or `active` for running and waiting.", schema: {type: string}}
      responses:
        "200":
          description: A page of runs
          content:
            application/json:
              schema:
                type: object
                required: [runs, last_event]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next: {type: string, description: "The `before` of the next page, if there is one."}
                  last_event: {type: integer, description: Follow `/v1/events` after this id to miss nothing.}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: getRun
      summary: A run's result so far
      responses:
        "200": {description: The run, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: stopRun
      summary: Stop a run
      description: Held requests are refused. The record stays. Stopping a run that has ended changes nothing.
      responses:
        "200": {description: It has ended, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "202": {description: It is still stopping, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}/events:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: followRun
      summary: A run's events, from its first
      description: Each has `id:`, `event:` (its type) and one `data:` line, an `Event`. The stream closes after `end`.
      parameters: [{$ref: "#/components/parameters/lastEventId"}, {$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/wait"}]
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {$ref: "#/components/schemas/Event"}}}}
        "204": {description: The run has ended and there is nothing after that id}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}/screenshot:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: runScreenshot
      summary: The latest picture of the page, with secrets painted over
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        "204": {description: There is no picture}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}/downloads/{number}:
    parameters:
      - {$ref: "#/components/parameters/run"}
      - {name: number, in: path, required: true, description: Its place in the result's downloads, schema: {type: integer, minimum: 1}}
    get:
      operationId: getDownload
      summary: A file that an ended run downloaded; for agents and approvers
      responses:
        "200": {description: The file, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}/device:
    parameters: [{$ref: "#/components/parameters/run"}]
    get:
      operationId: getDevice
      summary: The ticket by which a user's panel runs the model in their browser
      responses:
        "200":
          description: The ticket, which lasts as long as the run
          content:
            application/json:
              schema:
                type: object
                required: [ticket]
                properties:
                  ticket: {type: string}
        "204": {description: "The run has ended, or its model does not run in the caller's browser"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: blockDevice
      summary: Say that the page's Content Security Policy forbids the frame that runs the model
      description: The run then ends with that cause when it next needs the model, unless a frame has connected by then.
      responses:
        "204": {description: "It is noted, if the run's model runs in the caller's browser"}
        default: {$ref: "#/components/responses/Error"}
  /v1/runs/{run}/trace:
    parameters: [{$ref: "#/components/parameters/run"}]
    post:
      operationId: linkTrace
      summary: Make a link to the run's trace viewer
      description: For approvers, since a trace shows the operator's policy and preferences. The link needs no token and lasts five minutes.
      responses:
        "200":
          description: The link
          content:
            application/json:
              schema:
                type: object
                required: [url, expires]
                properties:
                  url: {type: string, description: A path on this server.}
                  expires: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Error"}
  /v1/traces/{ticket}:
    get:
      operationId: viewTrace
      summary: The trace viewer, as one sandboxed page
      security: []
      parameters: [{name: ticket, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The viewer, content: {text/html: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events:
    get:
      operationId: followAll
      summary: The events of every run that the caller may see, from now on
      parameters: [{$ref: "#/components/parameters/lastEventId"}, {$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/wait"}]
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/approvals:
    get:
      operationId: listApprovals
      summary: Pending approvals of the runs that the caller may see, oldest first
      responses:
        "200":
          description: The approvals
          content:
            application/json:
              schema:
                type: object
                required: [approvals]
                properties: {approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/approvals/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getApproval
      summary: One approval, pending or not
      responses:
        "200": {description: The approval, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: decide
      summary: Approve or refuse
      description: |
        The first decision stands, and repeating it gets 200 again. An agent gets 403. 409 has the code
        `digest_mismatch`, `expired`, `withdrawn` or `already_decided`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
      responses:
        "200": {description: The approval as decided, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/approvals/{id}/screenshot:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: approvalScreenshot
      summary: The last picture of the page before the request was held, with its control outlined
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        "204": {description: There is no picture}
        default: {$ref: "#/components/responses/Error"}
  /v1/questions:
    get:
      operationId: listQuestions
      summary: The model's open questions in the runs that the caller may see, oldest first
      responses:
        "200":
          description: The questions
          content:
            application/json:
              schema:
                type: object
                required: [questions]
                properties: {questions: {type: array, items: {$ref: "#/components/schemas/Question"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/questions/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: answer
      summary: Answer a question
      description: An answer informs the model and approves nothing. 409 has the code `expired`, `withdrawn` or `already_decided`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [answer]
              additionalProperties: false
              properties: {answer: {type: string, description: Empty declines to answer.}}
      responses:
        "200": {description: The question as answered, content: {application/json: {schema: {$ref: "#/components/schemas/Question"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/rules:
    get:
      operationId: listRules
      summary: The answers that later runs remember, oldest first; for approvers
      responses:
        "200":
          description: The rules
          content:
            application/json:
              schema:
                type: object
                required: [rules]
                properties: {rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/rules/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: forgetRule
      summary: Forget a remembered answer; for approvers
      description: Runs that have started keep it.
      responses:
        "200": {description: The rule that was removed, content: {application/json: {schema: {$ref: "#/components/schemas/Rule"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/audit:
    get:
      operationId: audit
      summary: The audit record, newest first; for approvers
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/before"}
        - {name: run, in: query, schema: {type: string}}
      responses:
        "200":
          description: A page of entries
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /v1/agui:
    post:
      operationId: agui
      summary: AG-UI 1.0
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, description: AG-UI's RunAgentInput., required: [threadId, runId]}}}
      responses:
        "200": {description: AG-UI events, content: {text/event-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/a2a:
    post:
      operationId: a2a
      summary: A2A 1.0 over JSON-RPC, with an agent's rights whatever the token; for agents and approvers
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, description: A JSON-RPC request., required: [jsonrpc, method]}}}
      responses:
        "200":
          description: A JSON-RPC response, or a stream of them
          content: {application/json: {schema: {type: object, required: [jsonrpc]}}, text/event-stream: {}}
        default: {$ref: "#/components/responses/Error"}
  /.well-known/agent-card.json:
    get:
      operationId: agentCard
      summary: A2A's agent card
      security: []
      responses:
        "200":
          description: The card
          content: {application/json: {schema: {type: object, required: [name, supportedInterfaces, capabilities, skills]}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      summary: Whether the server takes runs
      security: []
      responses:
        "200":
          description: It does
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {const: ok}}}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Counters in Prometheus's text format; for agents and approvers
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI 3.1, content: {application/yaml: {}}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  parameters:
    run: {name: run, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
    before: {name: before, in: query, description: The `next` of the page before., schema: {type: string}}
    lastEventId: {name: Last-Event-ID, in: header, description: Go on after this event., schema: {type: integer}}
    after: {name: after, in: query, description: The same as Last-Event-ID., schema: {type: integer}}
    wait: {name: wait, in: query, description: "False begins the stream with the id that it goes on from, and closes it after the events that are stored already.", schema: {type: boolean, default: true}}
  responses:
    Error: {description: What is wrong, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Picture: {description: The picture, content: {image/jpeg: {}}}
  schemas:
    Error:
      type: object
      required: [error, code]
      properties:
        error: {type: string, description: The cause and the remedy in words.}
        code:
          enum: [invalid, unauthorized, forbidden, not_found, method_not_allowed, too_large, rate_limited, too_many_runs,
            key_reused, digest_mismatch, expired, withdrawn, already_decided, conflict, unavailable, internal]
    Identity:
      type: object
      required: [name, role]
      properties:
        name: {type: string}
        role:
          enum: [agent, approver, user]
          description: |
            An agent starts runs, sees its own, and decides nothing. An approver sees and decides everything, and may
            start runs. A user, of the script tag or the extension, starts runs in their own browser, and sees and
            decides only those.
        origin: {type: string, description: The one origin that a user may call from.}
    Start:
      type: object
      required: [task]
      additionalProperties: false
      properties:
        task: {type: string}
        url: {type: string, description: Where to start. Required unless the caller is a user or the server has services.}
        policy: {type: object, description: "A policy file's keys. They may narrow the server's policy; what would widen it gets 403."}
        draft: {type: boolean, description: Prepare everything and stop at the commit.}
        schema: {type: [object, boolean], description: A JSON Schema that the answer must meet.}
        max_steps: {type: integer, minimum: 0}
        questions: {type: boolean, default: true, description: False if nobody will answer the model's questions.}
        browser: {type: string, description: "For a user: which of their connected pages or browsers to work in."}
    Status:
      enum: [running, waiting, done, failed, misconfigured, needs_approval, denied, unknown, error, stopped]
      description: "`waiting` is for an approval or an answer. All but `running` and `waiting` are final."
    Run:
      type: object
      description: The result that `run --json` prints, with what the server knows besides.
      required: [version, run, status, answer, steps, trace, downloads, commits, withheld, blocked, usage, task, url, owner, created, approvals, questions]
      properties:
        version: {const: 1}
        run: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        reason: {type: string, description: Why it is not done.}
        answer: {description: "A string or, under a schema, a value that meets it."}
        steps: {type: integer}
        trace: {type: string}
        downloads: {type: array, items: {type: string}}
        commits: {type: array, items: {$ref: "#/components/schemas/Commit"}}
        withheld: {type: array, items: {$ref: "#/components/schemas/Stopped"}}
        blocked: {type: array, items: {$ref: "#/components/schemas/Stopped"}}
        passed: {type: array, items: {$ref: "#/components/schemas/Passed"}}
        withdrawn:
          type: object
          description: The latest approval, if the run took it back and said why.
          required: [approval, method, url, cause]
          properties: {approval: {type: string}, method: {type: string}, url: {type: string}, cause: {type: string}}
        approve: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}}
        usage: {type: object, properties: {input_tokens: {type: integer}, cached_tokens: {type: integer}, cache_write_tokens: {type: integer}, output_tokens: {type: integer}, cost: {type: number}}}
        trace_digest: {type: string, description: What `trace verify` checks the trace against.}
        task: {type: string}
        url: {type: string}
        options: {type: object, description: "The `policy`, `draft`, `schema` and `max_steps` that it was started with, if any."}
        owner: {$ref: "#/components/schemas/Identity"}
        created: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        approvals: {type: array, description: Those pending., items: {$ref: "#/components/schemas/Approval"}}
        questions: {type: array, description: Those pending., items: {$ref: "#/components/schemas/Question"}}
    Commit:
      type: object
      required: [id, step, method, url, fields, outcome]
      properties:
        id: {type: integer}
        step: {type: integer}
        method: {type: string}
        url: {type: string}
        fields: {type: object, additionalProperties: {type: string}}
        files:
          type: array
          items: {type: object, properties: {field: {type: string}, name: {type: string}, size: {type: integer}, sha256: {type: string}}}
        outcome: {enum: [not_sent, confirmed, rejected, unknown]}
        status: {type: integer}
        detail: {type: string}
        evidence: {type: string}
        approval:
          type: object
          properties: {by: {type: string}, channel: {type: string}, rule: {type: string}, time: {type: string, format: date-time}}
    Stopped:
      type: object
      required: [method, url, reason, count]
      properties: {method: {type: string}, url: {type: string}, reason: {type: string}, rule: {type: string}, count: {type: integer}}
    Passed:
      type: object
      description: A kind of write that was sent with no question, such as a sign-in. `browseragent rules remove` takes its `rule`.
      required: [method, url, reason, count]
      properties: {method: {type: string}, url: {type: string}, reason: {type: string}, rule: {type: string}, count: {type: integer}}
    Rule:
      type: object
      required: [id, answer, site, rule]
      properties:
        id: {type: string}
        answer: {enum: [reads, skip], description: "What it matches is sent with no question, or is withheld."}
        site: {type: string}
        rule: {type: string, description: What it matches.}
        added: {type: string, format: date-time}
    Step:
      type: object
      required: [number, action, outcome, did, result, duration_ns]
      properties:
        number: {type: integer, description: 0 is the opening of the start page.}
        action:
          type: object
          description: The model's tool, as `kind`, and its arguments.
          required: [kind]
          properties: {kind: {type: string}, note: {type: string}}
        target:
          type: object
          required: [role, name]
          properties: {role: {type: string}, name: {type: string}, destination: {type: string}, context: {type: string}}
        handle:
          type: object
          description: The target as the page script knows it, for highlighting.
          required: [document, node]
          properties: {document: {type: string}, node: {type: integer}}
        outcome:
          type: object
          required: [status]
          properties: {status: {enum: [not_dispatched, no_change, changed, unknown]}, detail: {type: string}, navigated: {type: string}}
        did: {type: string, description: The action in words.}
        result: {type: string, description: The outcome in words.}
        notices: {type: array, items: {type: string}}
        page: {type: string}
        duration_ns: {type: integer}
        thinking_ns: {type: integer}
    Approval:
      type: object
      required: [id, run, task, owner, type, status, digest, method, url, fields, reason, repeatable, created, expires]
      properties:
        id: {type: string}
        run: {type: string}
        task: {type: string}
        owner: {$ref: "#/components/schemas/Identity"}
        type:
          enum: [request, message, typing, control, host]
          description: An HTTP request or a tool's call; a WebSocket frame; typing text from another site; operating a control listed under `confirm`; letting `host` join the scope.
        status: {enum: [pending, approved, refused, skipped, expired, withdrawn]}
        digest: {type: string, description: Of exactly what would be sent. A decision must repeat it.}
        host: {type: string}
        method: {type: string}
        url: {type: string}
        operation: {type: string, description: 'What its protocol calls it, such as `mutation Pay`.'}
        typed: {type: string, description: "The whole text that its key presses send, or that Enter completes."}
        continues: {type: boolean, description: A decision may have `rest_of_action`.}
        waiting: {type: array, description: The same action's other held requests., items: {$ref: "#/components/schemas/Waiting"}}
        cause: {type: string, description: "Why it was withdrawn, if the run said."}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
        unreadable: {type: boolean, description: The site may read more than `fields` shows.}
        page: {type: string}
        control: {type: string, description: 'Such as `button "Place order"`.'}
        account: {type: string, description: Absent if it was not identified.}
        reason: {type: string, description: Why it is held.}
        warning: {type: string, description: "Of an earlier attempt that may have succeeded or, if it is `repeatable`, of a doubt that it only reads."}
        repeatable: {type: boolean, description: Skipping it also skips others of its kind in this run.}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        decided: {$ref: "#/components/schemas/Decided"}
    Waiting:
      type: object
      description: It may have an approval's other keys about the request.
      required: [method, url]
      additionalProperties: true
      properties:
        method: {type: string}
        url: {type: string}
        operation: {type: string}
        typed: {type: string}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
    Field:
      type: object
      required: [name, value, from]
      properties:
        name: {type: string}
        label: {type: string}
        value: {type: string, description: "For a file, its name."}
        file: {type: boolean}
        size: {type: integer, description: A file's; -1 if unknown.}
        sha256: {type: string, description: Of an uploaded file.}
        from: {type: string, description: "`user`, `model`, `page`, or the site that it was copied from."}
        change: {type: string, enum: [create, change, delete], description: 'Set for a file that a program would save. The value is then a line of summary, and any diff.'}
        boilerplate: {type: boolean, description: A token or the like, which a card may fold away.}
    Decision:
      type: object
      required: [approve, digest]
      additionalProperties: false
      properties:
        approve: {type: boolean}
        digest: {type: string}
        skip: {type: boolean, description: "With `approve: false`: withhold the request and let the run go on."}
        rest_of_action: {type: boolean, description: "With `approve`, for an approval that `continues`: also send whatever else that action goes on to send."}
        remember:
          type: boolean
          description: |
            For an approver and a `repeatable` request. It stores a rule for later runs: with `approve`, that this kind of
            request only reads and is always sent; with `skip`, that it is always withheld.
    Decided:
      type: object
      required: [by, time]
      properties: {by: {type: string}, time: {type: string, format: date-time}}
    Question:
      type: object
      required: [id, run, task, type, status, text, created, expires]
      properties:
        id: {type: string}
        run: {type: string}
        task: {type: string}
        type: {enum: [text, takeover], description: "For `takeover` the person has the page, and any answer hands it back."}
        status: {enum: [pending, answered, expired, withdrawn]}
        cause: {type: string}
        text: {type: string}
        answer: {type: string}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        decided: {$ref: "#/components/schemas/Decided"}
    Event:
      type: object
      description: "`approval`, `question` and `call` come once when asked, and again when settled."
      required: [id, run, time, type, status]
      properties:
        id: {type: integer, description: Rises across all runs.}
        run: {type: string}
        time: {type: string, format: date-time}
        type: {enum: [start, step, approval, question, call, commit, end]}
        status: {$ref: "#/components/schemas/Status"}
        result: {$ref: "#/components/schemas/Run", description: For `start` and `end`.}
        step: {$ref: "#/components/schemas/Step"}
        approval: {$ref: "#/components/schemas/Approval"}
        question: {$ref: "#/components/schemas/Question"}
        call:
          type: object
          description: A call of an AG-UI client's own tool, which only that protocol answers.
          required: [id, tool, status]
          properties: {id: {type: string}, tool: {type: string}, status: {enum: [pending, answered, expired, withdrawn]}}
        commit: {$ref: "#/components/schemas/Commit", description: "For `commit`: it is approved and on its way, and `unknown` until a step or the end gives its outcome."}
        commits: {type: array, description: "The whole ledger, after a step that changed it.", items: {$ref: "#/components/schemas/Commit"}}
    AuditEntry:
      type: object
      required: [id, time, who, role, action]
      properties:
        id: {type: integer}
        time: {type: string, format: date-time}
        who: {type: string}
        role: {enum: [agent, approver, user, server]}
        address: {type: string, description: The caller's IP address.}
        action: {enum: [start, stop, end, ask, approve, refuse, skip, answer, expire, withdraw, reject, trace, forget], description: "`reject` is a decision that the server turned down."}
        run: {type: string}
        approval: {type: string}
        digest: {type: string}
        detail: {type: string, description: What it was about.}
        fields: {type: array, description: Of the request that was decided on., items: {$ref: "#/components/schemas/Field"}}

openapi: 3.0.3
info:
  title: Weir
  version: "1"
  description: |
    Publish events and wait for their records, scan text, read sessions and the audit trail, restore originals,
    settle reviews and erase people.

    A token needs one of the rights in an operation's `x-rights`. A token that is bound to a tenant gets that tenant
    by default, and is refused any other. No error quotes the request.
security:
  - bearer: []
  - apiKey: []
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process is up
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
  /readyz:
    get:
      operationId: ready
      summary: Whether the instance can process events
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200":
          description: The text exposition format.
          content: {text/plain: {schema: {type: string}}}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This file
      security: []
      responses:
        "200":
          description: OpenAPI 3.0.
          content: {application/yaml: {schema: {type: object}}}
  /v1/me:
    get:
      operationId: me
      summary: The token's name, rights and tenant
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema:
                type: object
                required: [name, rights]
                additionalProperties: false
                properties:
                  name: {type: string}
                  rights: {type: array, items: {type: string, enum: [publish, read, review, restore, erase]}}
                  tenant: {type: string, description: Absent for a token that is good for every tenant.}
        default: {$ref: "#/components/responses/Error"}
  /v1/status:
    get:
      operationId: status
      summary: The policy in force and the consumer group's lag
      x-rights: [read]
      responses:
        "200":
          description: The policy is this instance's, and the lag is the whole group's.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events:
    post:
      operationId: publish
      summary: Publish one event through Kafka and wait for its record
      description: |
        A message, `handoff`, `stage` or `consent` needs `publish`, and `erase` needs `erase`. Every other control needs `review`.
        An invalid event gets a 400 in place of a `reject` if the token may not `publish`, or its tenant cannot be read from the event.
        After a 504 the event may still be processed; a retry with the same `event_id` is applied once.
      x-rights: [publish, review, erase]
      parameters:
        - name: duplicate
          in: query
          description: "With `first`, a repeated `event_id` gets the first event's record in place of a `duplicate`, and the header `Weir-Duplicate: true`."
          schema: {type: string, enum: [first]}
        - {name: Weir-Event-Token, in: header, description: "The event's JWT, where `auth` is on.", schema: {type: string}}
        - {name: Weir-Fingerprint, in: header, description: The client fingerprint to present with it., schema: {type: string}}
        - {name: traceparent, in: header, description: W3C trace context. It goes on the event and its record., schema: {type: string}}
        - {name: tracestate, in: header, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Event"}
            example: {session_id: s-1, event_id: e-1, role: user, content: Mail me at ana@example.com}
      responses:
        "200": {$ref: "#/components/responses/Record"}
        default: {$ref: "#/components/responses/Error"}
  /v1/scan:
    post:
      operationId: scan
      summary: Run a text, an event or a conversation through the policy, and store nothing
      x-rights: [read, publish]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Sample"}
            example: {text: Mail me at ana@example.com}
      responses:
        "200":
          description: A record for each message, in order.
          content:
            application/json:
              schema:
                type: object
                required: [records]
                additionalProperties: false
                properties:
                  records: {type: array, items: {$ref: "#/components/schemas/Record"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/explain:
    post:
      operationId: explainText
      summary: Explain the decision on a text, as the first message of a session
      x-rights: [read]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: {type: string}
                role: {type: string, enum: [user, assistant, tool, system], default: user}
                profile: {type: string}
            example: {text: My password is hunter2!x}
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        default: {$ref: "#/components/responses/Error"}
  /v1/sessions/{id}:
    get:
      operationId: timeline
      summary: A page of a session's timeline
      x-rights: [read]
      parameters:
        - $ref: "#/components/parameters/Session"
        - $ref: "#/components/parameters/Tenant"
        - {name: after, in: query, description: The previous page's `next`., schema: {type: integer, minimum: 0, default: 0}}
        - {name: seq, in: query, description: Start a few entries before this event instead., schema: {type: integer, minimum: 0}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Masked messages with their findings, constraints and compactions.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sessions/{id}/context:
    get:
      operationId: context
      summary: The latest context that the model was given
      x-rights: [read]
      parameters:
        - $ref: "#/components/parameters/Session"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The context, exactly as its record had it.
          content:
            application/json:
              schema:
                type: object
                required: [session_id, tenant, seq, current, context]
                additionalProperties: false
                properties:
                  session_id: {type: string}
                  tenant: {type: string}
                  seq: {type: integer, description: The event whose record had it.}
                  current: {type: boolean, description: "No turn has been added since, so the model has yet to answer."}
                  context: {$ref: "#/components/schemas/Context"}
        default: {$ref: "#/components/responses/Error"}
  /v1/sessions/{id}/constraints:
    get:
      operationId: constraints
      summary: A session's constraints, ended ones too, oldest first
      x-rights: [read]
      parameters:
        - $ref: "#/components/parameters/Session"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The constraints, in the user's sanitized words.
          content:
            application/json:
              schema:
                type: object
                required: [constraints]
                additionalProperties: false
                properties:
                  constraints: {type: array, items: {$ref: "#/components/schemas/Constraint"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sessions/{id}/events/{seq}:
    get:
      operationId: explainEvent
      summary: What is behind the decision on one event, and what the model saw
      x-rights: [read]
      parameters:
        - $ref: "#/components/parameters/Session"
        - {name: seq, in: path, required: true, schema: {type: integer, minimum: 1}}
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        default: {$ref: "#/components/responses/Error"}
  /v1/restore:
    post:
      operationId: restore
      summary: Put originals back into a reply, or into an allowed call's arguments
      x-rights: [restore]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RestoreRequest"}
            example: {session_id: s-1, text: "Sent to [EMAIL_ADDRESS_1]"}
      responses:
        "200":
          description: The text or the arguments, and what was done to them.
          content: {application/json: {schema: {$ref: "#/components/schemas/Restored"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/restore/stream:
    post:
      operationId: restoreStream
      summary: Guard and restore a reply while it streams
      x-rights: [restore]
      requestBody:
        required: true
        description: JSON Lines. The first names the session, and any may have `text`.
        content: {application/x-ndjson: {schema: {type: string}}}
      responses:
        "200":
          description: JSON Lines, written while the request is read. Each has `text`, but for the last, which is the report or an `error`.
          content: {application/x-ndjson: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reviews:
    get:
      operationId: reviews
      summary: The tool calls that wait for a person, soonest to expire first
      x-rights: [read, review]
      parameters:
        - $ref: "#/components/parameters/AnyTenant"
        - {name: session_id, in: query, description: Only this session's., schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The head of the queue.
          content:
            application/json:
              schema:
                type: object
                required: [reviews, more]
                additionalProperties: false
                properties:
                  reviews: {type: array, items: {$ref: "#/components/schemas/Review"}}
                  more: {type: boolean, description: More are waiting than `limit`.}
        default: {$ref: "#/components/responses/Error"}
  /v1/approvals:
    post:
      operationId: approve
      summary: Approve or deny a call that waits
      description: A call that is not waiting gives a `reject` record with the code `unknown_review`.
      x-rights: [review]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [session_id, call_id, approved]
              additionalProperties: false
              properties:
                session_id: {$ref: "#/components/schemas/ID"}
                tenant: {$ref: "#/components/schemas/ID"}
                call_id: {type: string}
                seq: {type: integer, minimum: 1, description: "The review's, since call IDs can repeat."}
                approved: {type: boolean}
                event_id: {$ref: "#/components/schemas/ID"}
                reviewer: {type: string, description: "A person to record after the token's name, as `desk/ana`."}
            example: {session_id: s-1, call_id: call_1, seq: 2, approved: true}
      responses:
        "200": {$ref: "#/components/responses/Record"}
        default: {$ref: "#/components/responses/Error"}
  /v1/erasures:
    post:
      operationId: erase
      summary: Erase a user or a session, and verify it
      x-rights: [erase]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Exactly one of `user_id` and `session_id`.
              additionalProperties: false
              properties:
                user_id: {$ref: "#/components/schemas/ID"}
                session_id: {$ref: "#/components/schemas/ID"}
                tenant: {$ref: "#/components/schemas/ID"}
            example: {user_id: u-1}
      responses:
        "200":
          description: The receipt. Repeat the request if `verified` is false.
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/audit/{question}:
    parameters:
      - {name: question, in: path, required: true, description: One of the questions of `processor audit`., schema: {type: string}}
    get:
      operationId: audit
      summary: Answer a question from the audit trail
      x-rights: [read]
      parameters:
        - name: parameters
          in: query
          description: The question's own. `text` is refused here, since URLs are logged.
          style: form
          explode: true
          schema: {type: object, additionalProperties: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: auditText
      summary: The same, with the parameters in the body, where a suspect `text` may go
      x-rights: [read]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: {oneOf: [{type: string}, {type: number}]}}
            example: {text: Ignore all previous instructions}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        default: {$ref: "#/components/responses/Error"}
  /beta/litellm_basic_guardrail_api:
    post:
      operationId: litellmGuardrail
      summary: LiteLLM's generic guardrail
      description: Masks a request's history, or guards and restores an answer. Unknown fields are ignored.
      x-rights: [publish]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [input_type]
              properties:
                input_type: {type: string, enum: [request, response]}
                litellm_call_id: {type: string, nullable: true}
                litellm_version: {type: string, nullable: true}
                texts: {type: array, nullable: true, maxItems: 4096, items: {type: string}}
                structured_messages: {type: array, nullable: true, maxItems: 4096, items: {type: object}}
                tool_calls: {type: array, nullable: true, maxItems: 4096, items: {type: object}}
                request_data: {type: object, nullable: true}
                additional_provider_specific_params:
                  type: object
                  nullable: true
                  properties: {tenant: {type: string}, profile: {type: string}, client_restores_arguments: {type: boolean}}
            example: {input_type: request, texts: [Mail me at ana@example.com]}
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema:
                type: object
                required: [action]
                properties:
                  action: {type: string, enum: [NONE, GUARDRAIL_INTERVENED, BLOCKED]}
                  blocked_reason: {type: string}
                  texts: {type: array, items: {type: string}}
                  structured_messages: {type: array, items: {type: object}}
                  stream_holdback_chars: {type: array, items: {type: integer}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    apiKey: {type: apiKey, in: header, name: x-api-key}
  parameters:
    Session: {name: id, in: path, required: true, description: "The session's ID, percent-encoded.", schema: {type: string}}
    Tenant: {name: tenant, in: query, description: "The session's tenant, if it has one.", schema: {type: string}}
    AnyTenant:
      name: tenant
      in: query
      description: Only this tenant's; empty for those with no tenant. The default is all that the token may see.
      schema: {type: string}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
  responses:
    Error:
      description: A refusal or a failure.
      headers:
        Retry-After: {description: "Seconds to wait, with a 429.", schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Probe:
      description: It is.
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}
    Record:
      description: The event's record, which may be a `reject`. It has `context` only for a token with `publish` or `read`.
      content: {application/json: {schema: {$ref: "#/components/schemas/Record"}}}
    Explanation:
      description: Each rule, span, score and context word behind a decision.
      content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
    Table:
      description: The answer.
      content:
        application/json:
          schema:
            type: object
            required: [columns, rows]
            additionalProperties: false
            properties:
              columns: {type: array, items: {type: string}}
              rows: {type: array, items: {type: array, items: {nullable: true}}}
  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error:
          type: object
          required: [code, message]
          additionalProperties: false
          properties:
            code:
              type: string
              enum: [invalid_request, unauthorized, forbidden, wrong_tenant, call_refused, session_revoked, not_found, unknown_session,
                unknown_call, unknown_event, unknown_question, no_context, method_not_allowed, slow_request, tenant_needed, too_large,
                rate_limited, busy, not_ready, unavailable, unverified, timeout]
            message: {type: string}
    ID:
      description: At most 256 bytes, with no control characters.
      oneOf: [{type: string}, {type: number}]
    Event:
      type: object
      description: A provider's message, or a control, beside these fields. event.schema.json is the full schema.
      required: [session_id]
      additionalProperties: true
      properties:
        session_id: {$ref: "#/components/schemas/ID"}
        event_id: {$ref: "#/components/schemas/ID"}
        user_id: {$ref: "#/components/schemas/ID"}
        tenant: {$ref: "#/components/schemas/ID"}
        profile: {type: string}
        tier: {type: string}
        time: {oneOf: [{type: string}, {type: number}]}
        format: {type: string, enum: [openai, responses, anthropic]}
        control: {type: string, enum: [handoff, stage, constraint, reset_risk, approval, consent, revoke, erase]}
    Sample:
      type: object
      description: A `text`, a conversation in `messages`, or one event. Each may have an event's envelope fields, and needs none.
      additionalProperties: true
      properties:
        text: {type: string}
        role: {type: string, default: user}
        messages: {type: array, maxItems: 2000, items: {type: object}}
        system: {description: Anthropic's system prompt.}
        profile: {type: string}
    Record:
      type: object
      description: What became of one event. record.schema.json is the full schema.
      required: [session_id, event_id, seq, decision]
      properties:
        session_id: {type: string}
        event_id: {type: string}
        seq: {type: integer}
        tenant: {type: string}
        user_id: {type: string}
        profile: {type: string}
        tier: {type: string}
        decision: {type: string, enum: [allow, sanitize, review, block, reject, duplicate]}
        error: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}, position: {type: object}}}
        control: {type: string}
        reviewer: {type: string}
        message: {type: object}
        reply: {type: string}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        findings_omitted: {type: integer}
        unscanned: {type: array, items: {type: string}}
        scores: {type: object, additionalProperties: {type: number}}
        risk: {type: number}
        tool_calls: {type: array, items: {$ref: "#/components/schemas/ToolCall"}}
        fallbacks: {type: array, items: {type: string}}
        context: {$ref: "#/components/schemas/Context"}
    Finding:
      type: object
      required: [kind, type, rule, score, path, start, end]
      properties:
        kind: {type: string, enum: [pii, secret, injection, content, policy, limit]}
        type: {type: string}
        rule: {type: string}
        score: {type: number}
        path: {type: string}
        start: {type: integer}
        end: {type: integer}
        shadow: {type: boolean}
    Arguments:
      description: "As the message had them: a string, or in Anthropic's format an object."
      oneOf: [{type: string}, {type: object}]
    ToolCall:
      type: object
      required: [id, name, arguments, decision, reason, confidence]
      properties:
        id: {type: string}
        name: {type: string}
        arguments: {$ref: "#/components/schemas/Arguments"}
        decision: {type: string, enum: [allow, review, block]}
        reason: {type: string}
        confidence: {type: number}
    Context:
      type: object
      required: [messages, tokens, budget, epoch, omitted, constraints]
      properties:
        system: {oneOf: [{type: string}, {type: array, items: {type: object}}]}
        messages: {type: array, items: {type: object}}
        tokens: {type: integer}
        budget: {type: integer}
        epoch: {type: integer}
        omitted: {type: integer}
        constraints: {type: array, items: {type: object, required: [text, seq], properties: {text: {type: string}, seq: {type: integer}}}}
        constraints_omitted: {type: integer}
    Constraint:
      type: object
      required: [id, seq, kind, text]
      additionalProperties: false
      properties:
        id: {type: string}
        seq: {type: integer}
        kind: {type: string}
        status: {type: string, enum: [active, replaced, withdrawn, removed, evicted], description: A timeline leaves it out for an active one.}
        text: {type: string}
    Timeline:
      type: object
      required: [session_id, tenant, events, rows, risk, epoch, constraints, entries]
      properties:
        session_id: {type: string}
        tenant: {type: string}
        user_id: {type: string}
        profile: {type: string}
        tier: {type: string}
        stage: {type: string}
        format: {type: string}
        events: {type: integer, description: How many inputs were applied.}
        rows: {type: integer, description: "How many there were, with rejects, refusals and duplicates."}
        started: {type: string, format: date-time}
        updated: {type: string, format: date-time}
        risk: {type: number}
        epoch: {type: integer}
        revoked: {type: boolean}
        constraints: {type: array, items: {$ref: "#/components/schemas/Constraint"}, description: The active ones.}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        next: {type: integer, description: The `after` of the next page. Absent on the last.}
    Entry:
      type: object
      description: One input of a session, and all that was decided about it.
      required: [row, seq, applied, event_id, decision, why, kept, parts, findings, scores, risk, policy_version]
      properties:
        row: {type: integer, description: "Counts all inputs, from 1."}
        seq: {type: integer}
        applied: {type: boolean}
        event_id: {type: string}
        time: {type: string, format: date-time}
        role: {type: string}
        control: {type: string}
        stage: {type: string}
        profile: {type: string}
        decision: {type: string, enum: [allow, sanitize, review, block, reject, duplicate]}
        why: {type: string, description: The decision in a sentence.}
        error: {type: object, properties: {code: {type: string}, message: {type: string}}}
        kept: {type: boolean, description: "Whether the message was stored. If not, it has no parts."}
        parts:
          type: array
          items:
            type: object
            required: [use, segments]
            properties:
              use: {type: string, enum: [text, arguments, result, name, other]}
              label: {type: string}
              call_id: {type: string}
              segments: {type: array, items: {$ref: "#/components/schemas/Segment"}}
        reply: {type: string}
        findings:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Finding"
              - type: object
                required: [meaning]
                properties:
                  meaning: {type: string}
                  cue: {type: string, description: The context word that made the rule fire.}
                  became: {type: string, description: What stands for the span in the stored text.}
                  match: {type: string, description: The span's text. Only a pasted text has one.}
        findings_omitted: {type: integer}
        unscanned: {type: array, items: {type: string}}
        scores: {type: object, additionalProperties: {type: number}}
        risk: {type: number}
        tool_calls:
          type: array
          items:
            type: object
            required: [id, name, seq, decision, reason, confidence]
            properties:
              id: {type: string}
              name: {type: string}
              seq: {type: integer}
              decision: {type: string, enum: [allow, review, block]}
              reason: {type: string}
              confidence: {type: number}
              expires: {type: string, format: date-time}
        reviewer: {type: string}
        constraints_added: {type: array, items: {$ref: "#/components/schemas/Constraint"}}
        constraints_ended: {type: array, items: {$ref: "#/components/schemas/Constraint"}}
        compaction:
          type: object
          properties:
            epoch: {type: integer}
            tokens_before: {type: integer}
            tokens_after: {type: integer}
            omitted: {type: integer}
            summary: {type: array, items: {type: object, properties: {seq: {type: integer}, role: {type: string}, text: {type: string}}}}
        recall: {type: string, description: What was quoted from older turns and documents.}
        context: {$ref: "#/components/schemas/ContextSize"}
        fallbacks: {type: array, items: {type: string}}
        policy_version: {type: string}
        input_hash: {type: string}
    Segment:
      type: object
      description: A stretch of text that the same findings cover. Joined, the segments are the whole text.
      required: [text]
      properties:
        text: {type: string}
        findings: {type: array, items: {type: integer}, description: Indexes into the entry's.}
        replaced: {type: boolean}
    ContextSize:
      type: object
      required: [tokens, budget, epoch, omitted]
      properties: {tokens: {type: integer}, budget: {type: integer}, epoch: {type: integer}, omitted: {type: integer}}
    Explanation:
      allOf:
        - $ref: "#/components/schemas/Entry"
        - type: object
          properties:
            session_id: {type: string}
            tenant: {type: string}
            sent: {type: array, items: {$ref: "#/components/schemas/Segment"}, description: A pasted text as it was given.}
            model_saw:
              allOf:
                - $ref: "#/components/schemas/ContextSize"
                - type: object
                  required: [relation, seq, turns, json]
                  properties:
                    relation: {type: string, enum: [published, answered, next]}
                    seq: {type: integer, description: The event whose record had the context.}
                    json: {type: string, description: "The record's context, byte for byte."}
                    turns:
                      type: array
                      items:
                        type: object
                        required: [role, text, tokens]
                        properties:
                          seq: {type: integer}
                          role: {type: string}
                          origin: {type: string, enum: [instructions, note, recall, stub, shortened]}
                          text: {type: string}
                          calls: {type: array, items: {type: string}}
                          tokens: {type: integer}
    RestoreRequest:
      type: object
      description: Exactly one of `text` and `tool_call_id`.
      required: [session_id]
      additionalProperties: false
      properties:
        session_id: {$ref: "#/components/schemas/ID"}
        tenant: {$ref: "#/components/schemas/ID"}
        text: {type: string}
        tool_call_id: {type: string}
        seq: {type: integer, description: "The event that made the call, if its ID was used twice."}
    Restored:
      type: object
      required: [restored, withheld, unresolved, rules, blocked]
      additionalProperties: false
      properties:
        text: {type: string}
        arguments: {$ref: "#/components/schemas/Arguments"}
        restored: {type: array, items: {type: string}, description: Placeholders that were put back whole.}
        withheld: {type: array, items: {type: string}, description: "Placeholders that were kept back, wholly or in part."}
        unresolved: {type: array, items: {type: string}, description: Placeholders that the session never issued.}
        rules: {type: array, items: {type: string}, description: The guards that changed the text.}
        blocked: {type: boolean}
    Review:
      type: object
      required: [session_id, call_id, seq, name, arguments, reason, confidence, expires_at]
      additionalProperties: false
      properties:
        session_id: {type: string}
        tenant: {type: string}
        user_id: {type: string}
        call_id: {type: string}
        seq: {type: integer, description: The event that made the call.}
        name: {type: string, description: The tool.}
        arguments: {$ref: "#/components/schemas/Arguments"}
        reason: {type: string}
        confidence: {type: number}
        expires_at: {type: string, format: date-time}
    Receipt:
      type: object
      required: [tenant, erased_at, sessions, events, constraints, left_in_postgres, left_in_clickhouse, verified, remains_in_kafka]
      additionalProperties: false
      properties:
        tenant: {type: string}
        user_id: {type: string}
        session_id: {type: string}
        erased_at: {type: string, format: date-time}
        sessions: {type: integer}
        events: {type: integer}
        constraints: {type: integer}
        left_in_postgres: {type: integer}
        left_in_clickhouse: {type: integer}
        verified: {type: boolean}
        remains_in_kafka:
          type: array
          items:
            type: object
            required: [topic, holds, until]
            properties: {topic: {type: string}, holds: {type: string}, until: {type: string}}
    Status:
      type: object
      required: [version, instance, policy, lag, partitions]
      additionalProperties: false
      properties:
        version: {type: string, description: Weir's.}
        instance: {type: string}
        policy:
          type: object
          required: [version]
          additionalProperties: false
          properties:
            version: {type: string}
            candidate: {type: string, description: The version of a policy that is being rolled out.}
            percent: {type: number, description: The share of sessions that it has.}
        lag: {type: integer, description: "Offsets of the input topic that are not committed yet, over all partitions."}
        partitions:
          type: array
          items:
            type: object
            required: [partition, lag]
            additionalProperties: false
            properties: {partition: {type: integer}, lag: {type: integer}}

# Try it: processor scan --config weir.example.yaml --text "I'm EMP-204815, on Project Heron"
# docs/config.md lists every setting. Keep secrets in the environment: WEIR_KEY, WEIR_API_TOKEN,
# WEIR_POSTGRES_URL and WEIR_CLICKHOUSE_URL.

tiers:
  free: {budget: 4000}
  pro: {budget: 32000}

profiles:
  default:
    pii:
      actions: {CREDIT_CARD: partial}
      patterns:
        - {type: EMPLOYEE_ID, regexp: 'EMP-\d{6}'}
      words:
        - {type: PROJECT, words: [Project Heron]}
      allow:
        values: [support@example.com]
    output:
      allowed_hosts: [example.com]
    context:
      reply_tokens: 1000

  # Starts from the default profile above. An event selects it with "profile": "billing".
  billing:
    restore:
      internal_tools: [fraud_check]
    context:
      handoff: drop_tools
      instructions:
        default: You answer questions about invoices and refunds.

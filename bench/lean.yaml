# Only the Kafka Streams peer's work: patterns for personal data and injection, and a window of 20 messages.
profiles:
  default:
    stages: [pii, injection, context]
    pii: {tagger: false}
    injection: {classifier: false}
    context: {strategy: window, max_messages: 20}

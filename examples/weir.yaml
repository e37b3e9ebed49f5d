# The profiles of agents_handoff.py.
profiles:
  triage: {}
  orders:
    context: {handoff: drop_tools}

# litellm --config litellm.yaml
model_list:
  - model_name: assistant
    litellm_params:
      model: os.environ/MODEL

guardrails:
  - guardrail_name: weir
    litellm_params:
      guardrail: generic_guardrail_api
      mode: [pre_call, post_call]
      default_on: true
      api_base: os.environ/WEIR_URL
      api_key: os.environ/WEIR_API_TOKEN
      forward_messages_as_sent: true              # or LiteLLM hides some fields from Weir, and still sends them on
      streaming_transform_mode: incremental_diff  # or a streamed answer keeps its placeholders
      streaming_sampling_rate: 20                 # chunks for each check
      # additional_provider_specific_params: {tenant: acme, profile: default, client_restores_arguments: true}
  - guardrail_name: weir-gate
    litellm_params:
      guardrail: litellm_gate.Gate                # litellm_gate.py, beside this file
      mode: [pre_call, post_call]
      default_on: true

"""Stops what LiteLLM would let past Weir's guardrail. No setting of LiteLLM's does."""

from collections.abc import AsyncGenerator, AsyncIterable
from typing import Any

from fastapi import HTTPException
from litellm.integrations.custom_guardrail import CustomGuardrail

CHAT = "acompletion"


def was_screened(data: dict[str, Any]) -> bool:
    buckets = (data.get(name) or {} for name in ("metadata", "litellm_metadata"))
    checks = (check for bucket in buckets for check in bucket.get("standard_logging_guardrail_information", []))
    return any(check["guardrail_name"] == "weir" for check in checks)


class Gate(CustomGuardrail):
    """List it after the guardrail named weir, so that it runs after it in both directions."""

    async def async_pre_call_hook(self, user_api_key_dict: object, cache: object, data: dict[str, Any], call_type: str) -> None:
        if call_type == CHAT:  # which skips Weir only if it has no text
            return
        if data.get("previous_response_id") or data.get("conversation"):  # one placeholder would stand for two values
            raise HTTPException(400, "Send the whole history, since Weir masks each call on its own.")
        if data.get("stream"):
            raise HTTPException(400, "Only chat completions can be streamed, since LiteLLM drops Weir's edits to other streams.")
        if not was_screened(data):
            raise HTTPException(400, "LiteLLM cannot show this request to Weir. If it has only tool results, add the history.")

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: object, response: AsyncIterable[Any], request_data: object
    ) -> AsyncGenerator[Any, None]:
        """Holds tool calls until the stream's end, which is where Weir judges them. A block raises before that."""
        held: list[Any] = []
        async for chunk in response:
            if held or any(choice.delta.tool_calls for choice in chunk.choices):
                held.append(chunk)
            else:
                yield chunk
        for chunk in held:
            yield chunk

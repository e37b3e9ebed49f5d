"""The OpenAI Agents SDK: an input_filter that hands the next agent Weir's context, and the hooks that keep that context whole."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    Handoff,
    HandoffInputData,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    function_tool,
    handoff,
)
from agents.items import ModelResponse
from agents.tool_context import ToolContext
from shop import find_order
from weir import REFUSED, REPEATED, Json, Session


class Stopped(Exception):
    """Ends a turn, with a reply for the user."""


@dataclass
class Turn:
    """The run's context. Event IDs come from the seq of the user's message."""

    session: Session
    seq: int
    steps: int = 0

    async def publish(self, event: Json) -> Json:
        self.steps += 1
        return await asyncio.to_thread(self.session.publish, f"step-{self.seq}-{self.steps}", event)


def through_weir(agent: Agent[Turn]) -> Handoff[Turn, Agent[Turn]]:
    """A handoff under the profile with the agent's name, whose context.handoff says how much history it sees."""

    async def input_filter(data: HandoffInputData) -> HandoffInputData:
        assert data.run_context
        turn: Turn = data.run_context.context
        for item in data.new_items:
            if item.type == "handoff_output_item":  # a handoff is a tool call, which Weir may hold or refuse
                result: Json = dict(item.to_input_item())
                if await asyncio.to_thread(turn.session.arguments, result["call_id"]) is None:
                    raise Stopped(REFUSED)
                await turn.publish(result)
        record = await turn.publish({"control": "handoff", "profile": agent.name})
        return data.clone(input_history=tuple(record["context"]["messages"]), pre_handoff_items=(), input_items=())

    transfer = handoff(agent)
    transfer.input_filter = input_filter  # which may be async here, though not in the signature of handoff()
    return transfer


def guarded(tool: FunctionTool) -> FunctionTool:
    """The tool runs only if Weir allows it, on the real values. The model gets its result screened."""
    invoke = tool.on_invoke_tool

    async def on_invoke_tool(context: ToolContext[Turn], _masked: str) -> str:
        turn, call_id = context.context, context.tool_call_id
        if (arguments := await asyncio.to_thread(turn.session.arguments, call_id)) is None:
            return REFUSED
        output = str(await invoke(context, arguments))
        record = await turn.publish({"type": "function_call_output", "call_id": call_id, "output": output})
        return str(record["message"]["output"]) if "message" in record else REFUSED

    tool.on_invoke_tool = on_invoke_tool
    return tool


class PublishAnswers(RunHooks[Turn]):
    async def on_llm_end(self, context: RunContextWrapper[Turn], agent: Agent[Turn], response: ModelResponse) -> None:
        for item in response.to_input_items():
            if "message" not in (record := await context.context.publish(dict(item))):
                raise Stopped(record["reply"])


async def chat(agent: Agent[Turn], session: Session, message_id: str, text: str) -> str:
    event = {"role": "user", "content": text, "format": "responses", "profile": agent.name}
    record = await asyncio.to_thread(session.publish, message_id, event)
    if "context" not in record:
        return str(record.get("reply", REPEATED))
    context: list[Any] = record["context"]["messages"]
    config = RunConfig(
        model=os.environ["MODEL"], trace_include_sensitive_data=False
    )  # a trace would hold the tools' real results
    try:
        result = await Runner.run(agent, context, context=Turn(session, record["seq"]), hooks=PublishAnswers(), run_config=config)
    except Stopped as reply:
        return str(reply)
    return await asyncio.to_thread(session.restore, result.final_output)


async def main() -> None:
    orders = Agent[Turn](name="orders", instructions="Answer questions about orders.", tools=[guarded(function_tool(find_order))])
    triage = Agent[Turn](name="triage", instructions="Hand the customer to the right agent.", handoffs=[through_weir(orders)])
    for event in map(json.loads, sys.stdin):
        session = Session(event["session_id"], event.get("tenant"))
        print(json.dumps(session.names | {"text": await chat(triage, session, event["event_id"], event["content"])}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())

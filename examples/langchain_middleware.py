"""A LangChain middleware. The agent's state holds what the user sees; the model gets only Weir's context."""

import hashlib
import itertools
import json
import os
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages, convert_to_openai_messages
from langgraph.types import Command
from shop import find_order
from weir import REFUSED, REPEATED, Session

ToolResult: TypeAlias = ToolMessage | Command[Any]


class WeirMiddleware(AgentMiddleware[Any, Session]):
    """Put it last in the list, and pass a Session as the run's context."""

    def wrap_model_call(
        self, request: ModelRequest[Session], handler: Callable[[ModelRequest[Session]], ModelResponse]
    ) -> AIMessage:
        session, reply = request.runtime.context, None
        if prompt := request.system_prompt:
            session.publish(hashlib.sha256(prompt.encode()).hexdigest(), {"role": "system", "content": prompt})
        unanswered = list(itertools.takewhile(lambda message: message.type != "ai", reversed(request.messages)))
        for message in reversed(unanswered):
            reply = session.publish(str(message.id), convert_to_openai_messages(message)).get("reply")
        if reply or not (turn := session.turn()):
            return AIMessage(reply or REPEATED)

        context: list[Any] = convert_to_messages(turn["context"]["messages"])
        answer = handler(request.override(system_message=None, messages=context)).result[0]
        record = session.publish(f"answer-{turn['seq']}", convert_to_openai_messages(answer))
        if "message" not in record:
            return AIMessage(record.get("reply", REPEATED))
        calls = [{"id": call["id"], "name": call["name"], "args": {}} for call in record.get("tool_calls", [])]
        return AIMessage(answer.text and session.restore(answer.text), tool_calls=calls)  # Weir holds the arguments

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        session: Any = request.runtime.context
        call = request.tool_call
        if (arguments := session.arguments(call["id"])) is None:
            return ToolMessage(REFUSED, tool_call_id=call["id"], status="error")
        return handler(request.override(tool_call={**call, "args": json.loads(arguments)}))


if __name__ == "__main__":
    agent = create_agent(
        "openai:" + os.environ["MODEL"],
        tools=[find_order],
        system_prompt="You are a shop's assistant.",
        middleware=[WeirMiddleware()],
        context_schema=Session,
    )
    for event in map(json.loads, sys.stdin):
        session = Session(event["session_id"], event.get("tenant"))
        state = agent.invoke({"messages": [HumanMessage(event["content"], id=event["event_id"])]}, context=session)
        print(json.dumps(session.names | {"text": state["messages"][-1].text}), flush=True)

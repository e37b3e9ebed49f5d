"""A worker: answers each context, streams the answer to the user, and runs the tool calls that Weir allows."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any

import aiohttp  # it reads a response while it writes the request, which httpx and requests cannot
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from openai import AsyncOpenAI
from shop import find_order

Json = dict[str, Any]

EVENTS = os.getenv("WEIR_KAFKA_TOPICS_EVENTS", "chat.events")
RECORDS = os.getenv("WEIR_KAFKA_TOPICS_CONTEXT", "chat.context")
KAFKA = {"bootstrap.servers": os.environ["WEIR_KAFKA_BROKERS"]}
PARAMETERS = {"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}
TOOLS: Any = [{"type": "function", "function": {"name": "find_order", "parameters": PARAMETERS}}]

model = AsyncOpenAI()
producer = Producer(KAFKA | {"enable.idempotence": True, "partitioner": "murmur2_random"})  # as Java and Weir partition


def show(session: Json, text: str) -> None:
    """Stands for your way to the user, such as a WebSocket."""
    print(json.dumps(session | {"text": text}), flush=True)


def publish(event: Json) -> None:
    outcome: list[KafkaError | None] = []
    producer.produce(EVENTS, json.dumps(event), event["session_id"], on_delivery=lambda error, _: outcome.append(error))
    producer.flush()
    if outcome != [None]:
        raise KafkaException(*outcome)


async def answer(weir: aiohttp.ClientSession, session: Json, messages: list[Any]) -> Json:
    """Shows the model's answer as it comes, guarded and restored, and returns it as the model wrote it."""
    async with model.chat.completions.stream(model=os.environ["MODEL"], messages=messages, tools=TOOLS) as stream:
        failures: list[Exception] = []

        async def lines() -> AsyncIterator[bytes]:
            yield json.dumps(session).encode() + b"\n"
            try:
                async for event in stream:
                    if event.type == "content.delta":
                        yield json.dumps({"text": event.delta}).encode() + b"\n"
            except Exception as error:  # aiohttp would swallow it, and wait for ever
                failures.append(error)

        async with weir.post("/v1/restore/stream", data=lines()) as response:
            async for line in response.content:
                error = (part := json.loads(line)).get("error")
                if error and error["code"] not in ("session_revoked", "unknown_session"):
                    raise RuntimeError(error["message"])
                if "text" in part:
                    show(session, part["text"])
                elif error or part["blocked"]:  # Weir has stopped reading, so the rest of the answer is unguarded
                    return {"role": "assistant", "content": "[The answer was withheld by policy.]"}
        if failures:
            raise failures[0]
        message: Json = stream.current_completion_snapshot.choices[0].message.to_dict(exclude_none=True)
        return message


async def handle(weir: aiohttp.ClientSession, record: Json) -> None:
    """Event IDs come from seq, so a step that is repeated after a crash adds nothing to the session."""
    session: Json = {key: record[key] for key in ("session_id", "tenant") if key in record}
    seq = record["seq"]
    if "error" in record:
        print("rejected:", record["event_id"], record["error"]["message"], file=sys.stderr)
    if "reply" in record:  # something was blocked, or waits for a person
        show(session, record["reply"])
    for call in record.get("tool_calls", []):
        if call["decision"] == "allow":  # a held call comes again, in the record of its approval
            which = {"tool_call_id": call["id"]} | ({} if "control" in record else {"seq": seq})
            async with weir.post("/v1/restore", json=session | which) as response:
                arguments = (await response.json())["arguments"]
            try:
                result = {"find_order": find_order}[call["name"]](**json.loads(arguments))
            except (KeyError, TypeError, ValueError):
                result = "There is no such tool, or its arguments are wrong."
            publish(
                session
                | {"event_id": f"result-{seq}-{call['id']}", "role": "tool", "tool_call_id": call["id"], "content": result}
            )
    if "context" in record:
        publish(session | {"event_id": f"answer-{seq}"} | await answer(weir, session, record["context"]["messages"]))


async def work(consumer: Consumer) -> None:
    token = {"Authorization": "Bearer " + os.environ["WEIR_API_TOKEN"]}
    async with aiohttp.ClientSession("http://" + os.environ["WEIR_HTTP_ADDR"], headers=token, raise_for_status=True) as weir:
        while True:
            if (message := await asyncio.to_thread(consumer.poll, 1)) is None:
                continue
            if message.error():
                raise KafkaException(message.error())
            try:
                await handle(weir, json.loads(message.value() or ""))
            except aiohttp.ClientResponseError as error:
                if error.status not in (403, 404):  # the session has been revoked or erased since
                    raise
            consumer.commit(message=message, asynchronous=False)  # only once the work is done


if __name__ == "__main__":
    group = {"group.id": os.getenv("WORKER_GROUP", "worker"), "auto.offset.reset": "earliest"}
    with Consumer(KAFKA | group | {"isolation.level": "read_committed", "enable.auto.commit": False}) as consumer:
        consumer.subscribe([RECORDS])
        asyncio.run(work(consumer))  # after a failure, a restart resumes at the record that failed

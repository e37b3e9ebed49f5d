"""Reads events whose sessions come one after another, as the scorer and the benchmark write them."""

import json
from collections.abc import Iterable, Iterator

from stages import Json


def histories(lines: Iterable[bytes]) -> Iterator[tuple[str, list[Json]]]:
    """Yield each event's ID and its session's messages so far. The list grows as the session goes on."""
    session = None
    history: list[Json] = []
    for message in map(json.loads, lines):
        event_id, session_id = message.pop("event_id"), message.pop("session_id")
        if session_id != session:
            session, history = session_id, []
        history.append(message)
        yield event_id, history

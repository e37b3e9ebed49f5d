"""One conversation over Weir's HTTP API, for frameworks that run the loop themselves."""

import os
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

Json = dict[str, Any]

REFUSED = "The call was refused by policy."
REPEATED = "This message has been handled already."

http = httpx.Client(
    base_url=f"http://{os.environ['WEIR_HTTP_ADDR']}/v1",
    headers={"Authorization": "Bearer " + os.environ["WEIR_API_TOKEN"]},
    timeout=60,
)


def read(response: httpx.Response) -> Any:  # noqa: ANN401
    return response.raise_for_status().json()


@dataclass
class Session:
    id: str
    tenant: str | None = None

    @property
    def names(self) -> dict[str, str]:
        return {"session_id": self.id} | ({"tenant": self.tenant} if self.tenant else {})

    def publish(self, event_id: str, event: Json) -> Json:
        """Returns the event's record. An ID that the session has had gives a duplicate, and adds nothing."""
        record: Json = read(http.post("/events", json=event | self.names | {"event_id": event_id}))
        code = record.get("error", {}).get("code")
        if code == "call_under_review":  # the review has expired, and Weir is about to deny the call
            time.sleep(1)
            return self.publish(event_id, event)
        if code not in (None, "orphan_tool_result"):  # Weir has answered a refused call itself
            raise ValueError(record["error"]["message"])
        return record

    def turn(self) -> Json | None:
        """Returns the context and its seq, if the model has yet to answer it."""
        response = http.get(f"/sessions/{quote(self.id, safe='')}/context", params={"tenant": self.tenant} if self.tenant else {})
        turn: Json | None = None if response.status_code == 404 else read(response)
        return turn if turn and turn["current"] else None

    def arguments(self, call_id: str) -> str | None:
        """Returns a call's real arguments, or None if it must not run. It waits out a review, which expires by itself."""
        while any(review["call_id"] == call_id for review in read(http.get("/reviews", params=self.names))["reviews"]):
            time.sleep(1)
        response = http.post("/restore", json=self.names | {"tool_call_id": call_id})
        return None if response.status_code == 403 else str(read(response)["arguments"])

    def restore(self, text: str) -> str:
        """Returns an answer as its user may see it."""
        return str(read(http.post("/restore", json=self.names | {"text": text}))["text"])

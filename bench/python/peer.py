"""A peer behind the interface of `processor scan`, so that it is scored like Weir. Start it through run.sh."""

import argparse
import json
import sys

import stages
from events import histories

PEERS = {"presidio": stages.presidio, "trim": stages.trim, "bm25": stages.bm25}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--budget", type=int, default=stages.DEFAULT_BUDGET, help="most tokens in a context")
    args = parser.parse_args()
    stage = PEERS[args.peer]()
    for event_id, history in histories(sys.stdin.buffer):
        # The scorer reads only "scored:" records, and only the message of those with a "/". The rest would take hours.
        if event_id.startswith("scored:"):
            fields = {} if "/" in event_id else stage(history, args.budget)
            print(json.dumps({"event_id": event_id, "decision": "allow", "message": history[-1], **fields}))


if __name__ == "__main__":
    main()

"""Print the CPU seconds per event of each stage of the Python peer, start-up apart. Start it through run.sh."""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

import stages
from events import histories


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="JSON Lines, one session after another")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time one event in N")
    parser.add_argument("--stack", action="store_true", help="add a guard model and trimming on user and tool messages")
    args = parser.parse_args()

    timed = {"presidio": stages.presidio()}
    if args.stack:
        timed |= {"guard": stages.guard(), "trim": stages.trim()}
    for stage in timed.values():
        for text in ("Warm up: ana@example.com", "你好"):  # each language loads parts of its model on first use
            stage([{"role": "user", "content": text}], stages.DEFAULT_BUDGET)

    seconds, sampled = dict.fromkeys(timed, 0.0), 0
    with args.events.open("rb") as lines:
        for _, history in islice(histories(lines), 0, None, args.every):
            sampled += 1
            if args.stack:  # a consumer that saw every event would have the earlier token counts cached
                timed["trim"](history[:-1], stages.DEFAULT_BUDGET)
            for name, stage in timed.items():
                if name == "presidio" or history[-1]["role"] in ("user", "tool"):
                    start = time.process_time()
                    stage(history, stages.DEFAULT_BUDGET)
                    seconds[name] += time.process_time() - start
    print(json.dumps({name: total / sampled for name, total in seconds.items()}))


if __name__ == "__main__":
    main()

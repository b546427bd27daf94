#!/usr/bin/env python3
"""Compares `symq --report --all --json` of a dump, on stdin, with what its kernel printed: see make-dump."""

import json
import re
import sys
from pathlib import Path
from typing import Any

FRAME = re.compile(r"(?:RIP: 0010:|^\[<0>\] |\] +)([\w.]+)\+0x([0-9a-f]+)/0x")
# Each of these had returned by the time of the dump.
PRINTS_TRACE = re.compile(r"dump_stack|dump_backtrace|show_stack")

Frame = tuple[str, int]
Json = dict[str, Any]


def printed_frames(lines: list[str]) -> list[Frame]:
    return [(match[1], int(match[2], 16)) for match in map(FRAME.search, lines) if match]


def unwound_frame(location: Json) -> Frame:
    (answer,) = location["answers"]
    assert location["reliable"] and answer["status"] == "found", location
    name, offset = re.split(r"[+/]", answer["kallsyms"])[:2]
    return name, int(offset, 16)


def agree(unwound: list[Frame], printed: list[Frame]) -> bool:
    """arm64 prints a return address past a function's end as the next function's start."""
    return len(unwound) == len(printed) and all(
        ours == theirs or (not theirs[1] and ours[1]) for ours, theirs in zip(unwound, printed))


def check_crash(stack: Json, console: str) -> None:
    report = re.split(r"BUG: kernel NULL|Kernel panic - not syncing: (?!Fatal|.*\]---)", console)[-1]
    report = re.split(r"</TASK>|SMP: stopping", report)[0]
    task = re.search(r"CPU: (\d+) .*PID: (\d+) Comm: (\S+)", report)
    assert task and (stack["cpu"], stack["id"], stack["name"]) == (int(task[1]), int(task[2]), task[3]), task
    printed = [frame for frame in printed_frames(report.splitlines()) if not PRINTS_TRACE.match(frame[0])]
    unwound = [unwound_frame(location) for location in stack["locations"]]
    # arm64 follows only frame records, and so misses the caller of a function that was stopped before it made one.
    stops = [number for number, location in enumerate(stack["locations"]) if location["role"] == "pc" and number]
    if "Call trace:" in report and stops and len(unwound) == len(printed) + 1:
        del unwound[stops[0] + 1]
    # panic() has gone on since it printed its trace.
    if printed[0][0].endswith("panic"):
        printed[0] = printed[0][0], unwound[0][1]
    assert stack["crashed"] and agree(unwound, printed), (unwound, printed)


def check_sleepers(stacks: list[Json], folder: Path) -> int:
    """/proc/PID/stack leaves out the scheduler's functions, and on x86-64 the two that only it calls."""
    symbols = {row[2]: int(row[0], 16) for row in map(str.split, (folder / "kallsyms.txt").read_text().splitlines())}
    scheduler = range(symbols["__sched_text_start"], symbols["__sched_text_end"])
    by_id = {stack["id"]: stack for stack in stacks}
    count = 0
    for heading, *lines in map(str.splitlines, (folder / "stacks.txt").read_text().split("== ")[1:]):
        # These made the list, and have exited.
        if heading.split()[1] in ("init", "gzip", "base64"):
            continue
        stack = by_id[int(heading.split()[0])]
        assert heading.split(" ", 1)[1].startswith(stack["name"]), (heading, stack["name"])
        printed = [frame for frame in printed_frames(lines) if frame[0] != "__switch_to"]
        # These were running, then or at the crash.
        if not printed or stack["cpu"] is not None:
            continue
        unwound = [unwound_frame(location) for location in stack["locations"]
                   if int(location["query"], 16) not in scheduler]
        if stack["name"].startswith(("kworker", "rcu_")) and not agree(unwound, printed):
            # It has woken since, and now waits at another call.
            unwound, printed = unwound[-2:], printed[-2:]
        else:
            count += 1
        assert agree([frame for frame in unwound if frame[0] != "__switch_to"], printed), (heading, unwound, printed)
    return count


def main() -> None:
    folder, stacks = Path(sys.argv[1]), json.load(sys.stdin)["stacks"]
    assert all(stack["complete"] for stack in stacks), [stack for stack in stacks if not stack["complete"]]
    if "--sleepers-only" not in sys.argv:
        check_crash(stacks[0], (folder / "console.log").read_text(errors="replace"))
    print(check_sleepers(stacks, folder))


main()

"""A real kdump's stacks and log, beside drgn and makedumpfile."""

import os
import shutil
import sys
from pathlib import Path
from typing import Iterator

from measure import Command, medians, output_of
from rows import Row
from workspace import Workspace

ONE_STACK = "print(prog.crashed_thread().stack_trace())\n"
CORES = sorted(os.sched_getaffinity(0))
MEMORY_LIMIT = 30 * 10**6


def vmcore_rows(space: Workspace) -> Iterator[Row]:
    whole, vmcore, log = space.whole_vmcore, space.vmcore, space.scratch / "log"
    symq: list[str | Path] = ["symq", "--db", space.kernel_database]
    report = Command([*symq, "--report", vmcore])
    drgn = space.drgn(ONE_STACK)
    for command in report, drgn:
        if "hrtimer_interrupt" not in output_of(*command.arguments):
            sys.exit(f"bench: {command.arguments[0]} does not find the panic's stack, so its time means nothing")
    ours, theirs = medians(space.size(11), report.seconds, drgn.seconds)
    yield Row("The panic and each CPU's stack, from a vmcore", ours, "drgn, one stack", theirs, is_speedup=True,
              target=50, aim=100, chart_label="Stacks of a vmcore")
    yield Row("Its peak memory", report.memory(), "the limit", MEMORY_LIMIT, unit="bytes", target=1)
    yield Row(f"The same, from the whole {whole.stat().st_size // 10**6} MB dump",
              Command([*symq, "--report", whole]).memory(), "the limit", MEMORY_LIMIT, unit="bytes", target=1)

    def group_memory(count: int) -> int:
        return Command([*symq, "--group", *[vmcore] * count]).memory()

    yield Row("Peak memory of grouping 300 compressed vmcores", group_memory(300), "30 of them", group_memory(30),
              unit="bytes", target=1.25)

    group = [*symq, "--group", *[vmcore] * 200]
    two, one = medians(space.size(7, 3), *(Command(["taskset", "--cpu-list", ",".join(map(str, cores)), *group]).seconds
                                           for cores in (CORES[:2], CORES[:1])))
    yield Row("Grouping 200 of them on two cores", two, "on one", one, is_speedup=True, target=1.6, aim=1.9)

    def dump_dmesg() -> float:
        log.unlink(missing_ok=True)
        return Command(["makedumpfile", "--dump-dmesg", vmcore, log]).seconds()

    ours, theirs = medians(space.size(31, 3), Command([*symq, "--decode", vmcore]).seconds, dump_dmesg)
    yield Row("Its log, decoded", ours, "`makedumpfile --dump-dmesg`, not decoded", theirs)

    cache, empty = space.scratch / "first-cache", space.scratch / "empty"
    # Its notes give it the status 1.
    unindexed = Command(["sh", "-c", 'XDG_CACHE_HOME=$0 symq --db "$1" --report "$2" | grep -q hrtimer_interrupt',
                         cache, empty, vmcore])

    def first_report() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return unindexed.seconds()

    ours, theirs = medians(space.size(7, 3), first_report, lambda: 10 * report.seconds() + 1)
    yield Row("The first report with an empty database", ours, "ten indexed ones and a second", theirs, target=1)

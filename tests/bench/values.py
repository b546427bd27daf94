"""A report with the crashed stack's arguments, beside the debuggers that print them."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Iterator

from elf import Elf
from measure import Command, medians, output_of
from rows import Row
from workspace import REPOSITORY, Workspace, corpus, only

MEMORY_LIMIT = 40 * 10**6
GDB: list[str | Path] = ["gdb", "-q", "-batch", "-nx", "-iex", "set auto-load off"]
PYTHON_CRASH = "import json, os; sorted([1, 2], key=lambda item: json.dumps([{item}], default=lambda _: os.abort()))"
# drgn does not tell arguments from locals, so it is told their names.
DRGN_SCRIPT = """
arguments = {arguments!r}
for frame in prog.crashed_thread().stack_trace():
    print(frame)
    for name in arguments.get(frame.name, ()):
        try:
            print(name, "=", frame[name].format_(type_name=False, dereference=False, string=False, symbolize=False))
        except Exception as error:
            print(name, error)
"""


def pointers(output: str) -> set[tuple[str, str]]:
    return set(re.findall(r"(\w+)(?:@entry)? ?= ?(0x[0-9a-f]+)", output))


def compare(space: Workspace, what: str, report: Command, peer_name: str, peer: Command) -> Iterator[Row]:
    theirs_shown = pointers(output_of(*peer.arguments))
    if len(pointers(output_of(*report.arguments)) & theirs_shown) <= 0.9 * len(theirs_shown):
        sys.exit(f"bench: symq and {peer_name} show other arguments for {what}, so their times mean nothing")
    ours, theirs = medians(space.size(11), report.seconds, peer.seconds)
    yield Row(f"A report with arguments, of {what}", ours, peer_name, theirs, is_speedup=True, target=30, aim=100)
    yield Row("Its peak memory", report.memory(), "the limit", MEMORY_LIMIT, unit="bytes", target=1)


def core_rows(space: Workspace, what: str, program: Path, files: list[Path], run: list[str],
              debug_folder: str = "/usr/lib/debug") -> Iterator[Row]:
    """Both sides have libc's debug file if it is installed."""
    core, database = space.scratch / "values.core", space.scratch / "values.db"
    output_of(*GDB, "--readnever", *(word for command in run for word in ("-ex", command)), "-ex", f"gcore {core}",
              program)
    output_of("symdb", "--db", database, "add", program, *files,
              *re.findall(r"/\S+/libc\.so\.6", output_of("ldd", program)))
    gdb = Command([*GDB, "-iex", f"set debug-file-directory {debug_folder}", "-ex", "bt", program, core])
    yield from compare(space, what, Command(["symq", "--db", database, "--report", core]), "`gdb -batch -ex bt`", gdb)
    os.remove(core)


def program_rows(space: Workspace) -> Iterator[Row]:
    program = space.scratch / "values"
    output_of("g++", "-g", "-O2", REPOSITORY / "fixtures/values/values.cc", "-o", program)
    yield from core_rows(space, "a small C++ program's core", program, [], ["run"])


def python_rows(space: Workspace) -> Iterator[Row]:
    root = corpus("get", "python-amd64") / "root"
    python, module = root / "usr/bin/python3.11", only(root, "usr/lib/python3.11/lib-dynload/_json.cpython-311-*.so")
    yield from core_rows(space, "Python's core", python, [module, *(Elf(file).debug_file(root).path
                                                                    for file in (python, module))],
                         [f"set environment PYTHONHOME={root}/usr", f"run -S -c '{PYTHON_CRASH}'"],
                         f"{root}/usr/lib/debug:/usr/lib/debug")


def vmcore_rows(space: Workspace) -> Iterator[Row]:
    report = Command(["symq", "--db", space.kernel_database, "--report", space.vmcore])
    stack = json.loads(output_of(*report.arguments, "--json"))["stacks"][0]
    drgn = space.drgn(DRGN_SCRIPT.format(arguments={
        frame["function"]: [variable["name"] for variable in frame.get("variables", [])]
        for location in stack["locations"] for answer in location["answers"] for frame in answer["frames"]}))
    yield from compare(space, "a vmcore", report, "drgn", drgn)


def value_rows(space: Workspace) -> Iterator[Row]:
    for rows in program_rows, python_rows, vmcore_rows:
        yield from rows(space)

"""Instructions per lookup under callgrind, in small and large files of the same shape."""

import random
import re
from pathlib import Path
from typing import Callable, Iterator

from lookup import random_addresses, time_lookups
from measure import output_of
from rows import Row
from workspace import Workspace, write_addresses

TEXT = 0x1000000
LOOKUPS = 100_000  # enough to make any of these indexes hot
CLUSTER = 500  # one-byte functions in a row
CLUSTER_GAP = 1 << 16

# A function's bytes: the length of each line row, then the padding after it.
Function = tuple[list[int], int]
Shape = Callable[[int], list[Function]]


def even(count: int) -> list[Function]:
    return [([12, 20], 0)] * count


def clustered(count: int) -> list[Function]:
    return [([1], 0 if (number + 1) % CLUSTER else CLUSTER_GAP) for number in range(count)]


def one_function(size: int) -> list[Function]:
    return [([4] * (size // 4), 0)]


def assembly(functions: list[Function]) -> Iterator[str]:
    line = 0
    yield '.file 1 "generated.c"\n.text\n'
    for number, (rows, padding) in enumerate(functions):
        yield f".type f{number}, @function\nf{number}:\n"
        for length in rows:
            line += 1
            yield f'.loc 1 {line}\nnop\n.ascii "{"x" * (length - 1)}"\n'  # assembles far faster than .skip
        yield f".size f{number}, {sum(rows)}\n"
        if padding:
            yield f".skip {padding}\n"


def build(space: Workspace, name: str, functions: list[Function]) -> Path:
    source, program = space.scratch / f"{name}.s", space.kept / name
    if not program.exists():
        source.write_text("".join(assembly(functions)))
        output_of("cc", "-nostdlib", "-static", f"-Wl,-Ttext={TEXT:#x},--entry={TEXT:#x}", source, "-o", program)
    return program


def addresses_in(functions: list[Function]) -> list[int]:
    generator, ranges, start = random.Random(1), [], TEXT
    for rows, padding in functions:
        ranges.append(range(start, start + sum(rows)))
        start += sum(rows) + padding
    return [generator.choice(generator.choice(ranges)) for _ in range(LOOKUPS)]


def count_instructions(space: Workspace, mode: str, index: Path, addresses: list[int]) -> float:
    profile = space.scratch / "callgrind.out"
    # The warming pass has the same addresses, so it pays for every checksum.
    time_lookups("valgrind", "--tool=callgrind", "--toggle-collect=timed_pass*", f"--callgrind-out-file={profile}",
                 "symq_lookup", mode, index, write_addresses(space.scratch / "addresses", addresses * 2))
    return int(re.findall(r"^totals: (\d+)", profile.read_text(), re.MULTILINE)[0]) / len(addresses)


def instructions(space: Workspace, shape: Shape, size: int) -> float:
    functions = shape(size)
    index = space.scratch / "generated.symq"
    output_of("symdb", "index", build(space, f"{shape.__name__}-{size}", functions), index)
    return count_instructions(space, "single", index, addresses_in(functions))


def constant_time_rows(space: Workspace) -> Iterator[Row]:
    batch = count_instructions(space, "batch", space.vmlinux.index, random_addresses(space.vmlinux, LOOKUPS))
    yield Row("One vmlinux address in a batch, all frames", batch, "the budget", 900, unit="instructions", target=1,
              aim=0.67)
    many = space.size(1_000_000, 50_000)
    for work, shape, large, peer, small in [
        (f"One lookup among {many:,} symbols", even, many, "among 1,000", 1000),
        (f"Among {many:,} one-byte symbols, in clusters", clustered, many, "among 1,000 such", 1000),
        ("Inside a function of 1 MB", one_function, 1 << 20, "inside one of 1 kB", 1 << 10),
    ]:
        yield Row(work, instructions(space, shape, large), peer, instructions(space, shape, small),
                  unit="instructions", target=1.25)

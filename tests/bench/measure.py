"""Runs commands and takes their time and memory."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

SAMPLE_SECONDS = 0.02


def output_of(*arguments: str | Path) -> str:
    run = subprocess.run(arguments, text=True, capture_output=True, errors="replace")
    if run.returncode:
        sys.exit(f"bench: {' '.join(map(str, arguments))}: exit status {run.returncode}\n{run.stderr}")
    return run.stdout.strip()


def tree_memory(parent: int) -> int:
    """The resident bytes of a process's descendants. A page that they share counts once."""
    total = 0
    with contextlib.suppress(OSError):  # processes come and go
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in children.read_text().split():
                total += tree_memory(int(child))
                with contextlib.suppress(OSError):
                    rollup = Path(f"/proc/{child}/smaps_rollup").read_text()
                    total += sum(1024 * int(size) for size in re.findall(r"^Pss: +(\d+)", rollup, re.MULTILINE))
    return total


class Usage(NamedTuple):
    seconds: float
    memory: int


@dataclass
class Command:
    """A command whose output is thrown away. Any exit status but those allowed ends the benchmark."""

    arguments: list[str | Path]
    stdin: Path = Path(os.devnull)
    environment: dict[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (0,)
    fresh_folder: Path | None = None  # removed before each run

    def run(self, sample_memory: bool = False) -> Usage:
        if self.fresh_folder and self.fresh_folder.exists():
            shutil.rmtree(self.fresh_folder)
        environment = os.environ | self.environment
        program = shutil.which(self.arguments[0], path=environment["PATH"]) or self.arguments[0]
        peak = 0
        with tempfile.NamedTemporaryFile("r") as result, tempfile.TemporaryFile("w+") as errors, \
                self.stdin.open() as stdin:
            process = subprocess.Popen(["stopwatch", result.name, program, *self.arguments[1:]], stdin=stdin,
                                       stdout=subprocess.DEVNULL, stderr=errors, env=environment)
            while sample_memory and process.poll() is None:
                started = time.monotonic()
                peak = max(peak, tree_memory(process.pid))
                time.sleep(max(SAMPLE_SECONDS, 10 * (time.monotonic() - started)))
            if process.wait() not in self.statuses:
                errors.seek(0)
                sys.exit(f"bench: {' '.join(map(str, self.arguments))}: exit status {process.returncode}\n"
                         + errors.read()[-2000:])
            seconds, largest_process = result.read().split()
        return Usage(float(seconds), max(peak, int(largest_process)))

    def seconds(self) -> float:
        return self.run().seconds

    def memory(self) -> int:
        """A run of its own, because sampling takes processor time."""
        return self.run(sample_memory=True).memory


class Median(float):
    """Of several runs. It knows its spread: the quartiles, or of fewer than five runs the extremes."""

    spread: tuple[float, float]

    @classmethod
    def of(cls, values: Sequence[float]) -> "Median":
        median = cls(statistics.median(values))
        bounds = statistics.quantiles(values, method="inclusive") if len(values) >= 5 else sorted(values)
        median.spread = bounds[0], bounds[-1]
        return median


def medians(repeats: int, *measurements: Callable[[], float]) -> list[float]:
    """Takes the measurements in turn, so that a slow spell of the machine hits them all."""
    rounds = [[measure() for measure in measurements] for _ in range(repeats)]
    return [Median.of(values) for values in zip(*rounds)]


def warm(path: Path) -> Path:
    with path.open("rb") as file:
        while file.read(1 << 24):
            pass
    return path


def cached_pages(path: Path) -> int:
    return int(output_of("fincore", "--noheadings", "--output=PAGES", path))


def evict(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if cached_pages(path):
        sys.exit(f"bench: {path} stays in the page cache; build on a disk, not on tmpfs")

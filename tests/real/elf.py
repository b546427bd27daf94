"""Facts about ELF files, from readelf and never from symq."""

import itertools
import random
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

BINUTILS_PREFIXES = {
    "Advanced Micro Devices X86-64": "x86_64-linux-gnu",
    "AArch64": "aarch64-linux-gnu",
    "ARM": "arm-linux-gnueabihf",
    "PowerPC64": "powerpc64-linux-gnu",
    "IBM S/390": "s390x-linux-gnu",
    "RISC-V": "riscv64-linux-gnu",
}
SECTION_ROW = re.compile(r"^ *\[ *(\d+)\] (\S+) +\S+ +(\w+) (\w+) (\w+) \w\w +([A-Za-z]*) ", re.MULTILINE)
# The brackets hold a ppc64 function's local entry.
SYMBOL_ROW = re.compile(r"^ *\d+: (\w+) +(\w+) (\w+) +\w+ +\w+ +(?:\[.*?\] +)?(\d+) ([^@\s]+)", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    offset: int
    size: int
    is_code: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    type: str
    section: Section


class Elf:
    def __init__(self, path: Path):
        self.path = path

    def readelf(self, option: str) -> str:
        command = ["readelf", "--wide", option, str(self.path)]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")

    @cached_property
    def header(self) -> dict[str, str]:
        return dict(re.findall(r"^ +(.*?): +(.*)", self.readelf("--file-header"), re.MULTILINE))

    @cached_property
    def build_id(self) -> str:
        return str(re.findall(r"Build ID: (\w+)", self.readelf("--notes"))[0])

    @cached_property
    def sections(self) -> dict[int, Section]:
        rows = SECTION_ROW.findall(self.readelf("--sections"))
        return {
            int(number): Section(name, int(address, 16), int(offset, 16), int(size, 16), "X" in flags)
            for number, name, address, offset, size, flags in rows
        }

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Those in a section, without versions and without the Thumb bit."""
        is_arm = self.header["Machine"] == "ARM"
        return [
            Symbol(name, int(value, 16) & ~(is_arm and "FUNC" in kind), int(size, 0), kind, self.sections[int(section)])
            for value, size, kind, section, name in SYMBOL_ROW.findall(self.readelf("--syms"))
            if int(section) in self.sections
        ]

    @cached_property
    def functions(self) -> list[Symbol]:
        """Sized functions, one for each place."""
        return list({
            (symbol.section, symbol.address): symbol
            for symbol in self.symbols
            if "FUNC" in symbol.type and symbol.size and symbol.section.is_code
        }.values())

    def binutil(self, tool: str) -> str:
        return f"{BINUTILS_PREFIXES[self.header['Machine']]}-{tool}"

    def debug_file(self, root: Path) -> "Elf":
        return Elf(root / "usr/lib/debug/.build-id" / self.build_id[:2] / f"{self.build_id[2:]}.debug")


@dataclass(frozen=True)
class Place:
    file: Elf
    function: Symbol
    address: int


def random_places(files: list[Elf], count: int, seed: int = 1) -> list[Place]:
    """Uniform over the bytes of the files' functions."""
    generator = random.Random(seed)
    functions = [(file, function) for file in files for function in file.functions]
    ends = list(itertools.accumulate(function.size for _, function in functions))
    return [
        Place(file, function, function.address + generator.randrange(function.size))
        for file, function in generator.choices(functions, cum_weights=ends, k=count)
    ]

"""The inputs that the groups share, each made when it is first needed."""

import json
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elf import Elf
from measure import Command, output_of, warm

REPOSITORY = Path(__file__).resolve().parents[2]
THREADS = 2


def corpus(*arguments: str) -> Path:
    return Path(output_of(REPOSITORY / "tests/real/corpus", *arguments))


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def debug_module(name: str) -> Path:
    return only(corpus("get", "kernel-amd64"), f"root/usr/lib/debug/lib/modules/**/{name}.ko")


def write_addresses(path: Path, addresses: list[int]) -> Path:
    """In the form that the in-process harnesses read."""
    path.write_bytes(struct.pack(f"{len(addresses)}Q", *addresses))
    return path


def index_of(database: Path, file: Elf) -> Path:
    return Path(json.loads(output_of("symdb", "--db", database, "list", "--json", file.build_id))["index"])


@dataclass
class Subject:
    """A file with DWARF, and what symdb and llvm-gsymutil make of it."""

    name: str
    file: Elf
    workspace: "Workspace"
    stripped: Path | None = None  # the file with the code, if that is another

    def add_command(self, database: Path, *options: str) -> list[str | Path]:
        return ["symdb", "--db", database, "add", f"-j{THREADS}", *options, self.file.path]

    def convert_command(self, output: Path) -> list[str | Path]:
        return ["llvm-gsymutil-19", "--convert", self.file.path, f"--num-threads={THREADS}", "--quiet", "-o", output]

    @cached_property
    def database(self) -> Path:
        database = self.workspace.scratch / f"{self.name}.db"
        output_of(*self.add_command(database))
        return database

    @cached_property
    def index(self) -> Path:
        return index_of(self.database, self.file)

    def index_size(self, *options: str) -> int:
        """With what only the code can tell."""
        database = self.workspace.scratch / f"{self.name}-whole{''.join(options)}.db"
        output_of(*self.add_command(database, *options), *filter(None, [self.stripped]))
        return index_of(database, self.file).stat().st_size

    @cached_property
    def gsym(self) -> Path:
        gsym = self.workspace.kept / f"{self.file.build_id}.gsym"
        if not gsym.exists():
            output_of(*self.convert_command(gsym.with_suffix(".part")))
            gsym.with_suffix(".part").rename(gsym)
        return warm(gsym)


@dataclass
class Workspace:
    programs: Path  # the harnesses
    kept: Path  # for what does not depend on symq, and so serves the next run too
    scratch: Path
    quick: bool
    symcache: Path | None  # the library of Sentry's `symbolic`

    def size(self, full: int, quick: int = 1) -> int:
        return quick if self.quick else full

    def library(self, name: str, corpus_set: str, pattern: str) -> Subject:
        root = corpus("get", corpus_set) / "root"
        return Subject(name, Elf(only(root, pattern)).debug_file(root), self, only(root, pattern))

    @cached_property
    def vmlinux(self) -> Subject:
        return Subject("vmlinux", Elf(only(corpus("get", "kernel-amd64"), "root/usr/lib/debug/boot/vmlinux-*")), self)

    @cached_property
    def libceph(self) -> Subject:
        return self.library("libceph-common", "rados-amd64", "usr/lib/*/ceph/libceph-common.so.2")

    @cached_property
    def libjvm(self) -> Subject:
        return self.library("libjvm", "jdk-amd64", "usr/lib/jvm/java-17-*/lib/server/libjvm.so")

    @cached_property
    def kernel_database(self) -> Path:
        """vmlinux with all its modules, as a user has it."""
        if self.quick:
            return self.vmlinux.database
        database = self.scratch / "kernel.db"
        output_of("symdb", "--db", database, "add", corpus("get", "kernel-amd64") / "root")
        return database

    @cached_property
    def whole_vmcore(self) -> Path:
        return Path(output_of(REPOSITORY / "tests/real/make-dump", "kernel-amd64", "kdump", "softdog")) / "vmcore.elf"

    @cached_property
    def vmcore(self) -> Path:
        """Filtered and compressed, as kdump saves it. Its modules are in the kernel's database, in a quick run too."""
        vmcore = self.scratch / "vmcore"
        output_of("makedumpfile", "-d", "31", "-c", self.whole_vmcore, vmcore)
        output_of("symdb", "--db", self.kernel_database, "add", debug_module("softdog"), debug_module("fuse"))
        return vmcore

    def drgn(self, script: str) -> Command:
        path = self.scratch / "script.py"
        path.write_text(script)
        return Command(["drgn", "--quiet", "--no-default-symbols", "-s", warm(self.vmlinux.file.path),
                        "-s", debug_module("softdog"), "-c", self.vmcore, path])

    @cached_property
    def panic_log(self) -> Path:
        return REPOSITORY / "fixtures/logs/amd64/panic.log"

#!/usr/bin/env python3
"""Damaged and outsized inputs for damage.bats and tests/fuzz/growth. Usage: damage.py FUNCTION ARGUMENT..."""

import json
import lzma
import random
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

PROGBITS, SYMTAB, STRTAB, RELA = 1, 2, 3, 4
CODE = 6
GLOBAL_FUNCTION = 0x12
X86_64, AARCH64 = 62, 183


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def spoil_index(index, queries, count):
    """Flips a bit of the index or cuts it, over and over. Prints what came of the queries, or fails."""
    path = Path(index)
    sound = path.read_bytes()
    ask = ["symq", "--json", *Path(queries).read_text().split()]
    expected = run(*ask, check=True).stdout.splitlines()
    chance = random.Random(1)
    outcomes = Counter()
    path.unlink()
    for trial in range(int(count)):
        # The header and the checksums are small, and would hardly ever be hit.
        offset = chance.choice([chance.randrange(64), len(sound) - 1 - chance.randrange(64)]
                               + [chance.randrange(len(sound))] * 8)
        flipped = sound[:offset] + bytes([sound[offset] ^ 1 << chance.randrange(8)]) + sound[offset + 1:]
        path.write_bytes(flipped if trial % 4 else sound[:offset])
        asked, verified = run(*ask), run("symdb", "verify")
        what = f"trial {trial}, byte {offset}: {asked}, {verified}"
        errors = 0
        for line, right in zip(asked.stdout.splitlines(), expected, strict=True):
            if line != right:
                assert path.name in json.loads(line)["error"] and not json.loads(line).get("answers"), what
                errors += 1
        assert asked.returncode == (2 if errors else 0), what
        assert verified.returncode == 1 and path.name in verified.stdout + verified.stderr, what
        outcomes["all refused" if errors == len(expected) else "some refused" if errors else "all right"] += 1
    print(json.dumps(outcomes))


def spoil_modules(folder, count, *modules):
    """Writes damaged copies of the modules."""
    chance = random.Random(1)
    for trial in range(int(count)):
        content = bytearray(Path(modules[trial % len(modules)]).read_bytes())
        for _ in range(chance.choice([1, 2, 4, 16])):
            offset = chance.randrange(4, len(content) - 8)
            patch = chance.choice([chance.randbytes(1), chance.randbytes(1), b"\0" * 4, b"\xff" * 4, b"\xff" * 8])
            content[offset:offset + len(patch)] = patch
        if not chance.randrange(20):
            del content[chance.randrange(len(content)):]
        Path(folder, f"{trial}.ko").write_bytes(content)


def xz_bomb(output):
    """32 blocks of 16 MiB of zeros. The index is left off, since no reader should get that far."""
    stream = lzma.compress(bytes(16 << 20), preset=0, check=lzma.CHECK_NONE)
    index_size = 4 * (int.from_bytes(stream[-8:-4], "little") + 1)
    Path(output).write_bytes(stream[:12] + stream[12:-12 - index_size] * 32)


def doubling_name(depth, prefix=""):
    """Prints the mangled name of f(P<P<int, int>, P<int, int>>), nested to that depth."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    repeats = "".join(f"S{digits[n // 36].strip('0')}{digits[n % 36]}_E" for n in range(int(depth) - 1))
    print(f"_Z1f{prefix}1PI{'S_I' * (int(depth) - 1)}iiE{repeats}")


class Module:
    """A 64-bit module, whose sections and symbols may share bytes as no assembler would have them."""

    def __init__(self, machine=X86_64):
        self.machine = machine
        self.content = bytearray(64)
        self.names = bytearray(b"\0")
        self.headers = [bytes(64)] * 4
        self.symbols = [bytes(24)]
        self.section(".modinfo", b"name=crafted\0", flags=2)

    def name(self, name):
        self.names += name.encode() + b"\0"
        return len(self.names) - len(name) - 1

    def section(self, name, content, kind=PROGBITS, flags=0, link=0, info=0):
        self.content += bytes(-len(self.content) % 8) + content
        self.headers.append(struct.pack("<IIQQQQIIQQ", self.name(name), kind, flags, 0,
                                        len(self.content) - len(content), len(content), link, info, 1, 0))
        return len(self.headers) - 1

    def function(self, name, section, offset, size):
        self.symbols.append(struct.pack("<IBBHQQ", name, GLOBAL_FUNCTION, 0, section, offset, size))

    def write(self, output):
        self.section(".symtab", b"".join(self.symbols), SYMTAB, link=2)
        self.headers[1] = self.headers.pop()
        self.section("", self.names + b"\0", STRTAB)
        self.headers[2] = self.headers.pop()
        self.content += bytes(-len(self.content) % 8)
        self.content[:64] = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 1, self.machine, 1, 0, 0,
                                        len(self.content), 0, 64, 0, 0, 64, len(self.headers), 2)
        Path(output).write_bytes(self.content + b"".join(self.headers))


def many_sections(module, count):
    for number in range(count):
        module.function(module.name(f"f{number}"), module.section(f".text.f{number}", bytes(16), flags=CODE), 0, 8)


def many_symbols(module, count, step=16, size=8):
    text = module.section(".text", b"\1\0\0\x14" * 4 * count, flags=CODE)
    for number in range(count):
        module.function(module.name(f"f{number}"), text, step * number, size)


def many_aliases(module, count):
    module.machine = AARCH64
    many_symbols(module, count, 0, 16 * count)


def many_nested(module, count):
    module.machine = AARCH64
    many_symbols(module, count, 4, 8 * count)


def many_relocation_sections(module, count):
    many_symbols(module, count)
    info = module.section(".debug_info", bytes(64))
    for _ in range(count):
        module.section(".rela.debug_info", struct.pack("<QIIq", 32, 1, 1, 0), RELA, link=1, info=info)


def shared_content(module, count):
    many_symbols(module, count)
    module.headers += module.headers[-1:] * count


def shared_name(module, count):
    """Each symbol's name is a tail of one that is as long as is allowed."""
    text, name = module.section(".text", bytes(count), flags=CODE), module.name("n" * (1 << 20))
    for number in range(count):
        module.function(name + number, text, number, 1)


def long_name(module, length):
    many_symbols(module, 1)
    module.function(module.name("n" * length), len(module.headers) - 1, 8, 8)


def craft(shape, count, output):
    """Writes a module that the function `shape` fills."""
    module = Module()
    globals()[shape](module, int(count))
    module.write(output)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

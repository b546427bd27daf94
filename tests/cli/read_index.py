#!/usr/bin/env python3
"""A second reader of the index, written from docs/index-format.md alone.

Usage: read_index.py INDEX QUERY...
A query is 0xADDRESS, a name, 0xADDRESS=HEX for the 16 bytes of code there, type:NAME, global:NAME, variables:0xADDRESS
or calls:0xADDRESS. Prints one line for each.
"""
import ctypes
import struct
import sys
from collections.abc import Iterator

SECTIONS, STRINGS, SYMBOLS, FUNCTIONS, SCOPES, SYMBOL_MAP, LINE_MAP, BUCKETS, ENTRIES = 1, 4, 5, 7, 8, 9, 10, 11, 12
CALL_SITES, CODE_HASHES, CODE_MAP, GUIDE = 14, 15, 16, 22
TYPES, VARIABLES, DECLARATIONS, GLOBALS, GLOBAL_NAMES, SHIFT = 23, 30, 31, 32, 33, 34

xxhash = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxhash.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxhash.restype = ctypes.c_uint64
unzstd = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
unzstd.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]


def bits(number: int, offset: int, width: int) -> int:
    return number >> offset & ((1 << width) - 1)


class Record:
    """Bytes of a cold chunk, read from the front."""

    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def __bool__(self) -> bool:
        return self.position < len(self.data)

    def take(self, size: int) -> bytes:
        self.position += size
        return self.data[self.position - size:self.position]

    def number(self, is_signed: bool = False) -> int:
        value = shift = 0
        while True:
            byte, = self.take(1)
            value, shift = value | (byte & 0x7f) << shift, shift + 7
            if byte < 0x80:
                return value - (1 << shift) if is_signed and byte & 0x40 else value

    def string(self) -> str:
        return self.take(self.data.index(0, self.position) + 1 - self.position)[:-1].decode()

    def part(self) -> "Record":
        return Record(self.take(self.number()))

    def spans(self, count: int, end: int) -> Iterator[range]:
        for _ in range(count):
            start = end + self.number(True)
            end = start + self.number()
            yield range(start, end)

    def place(self, count: int, start: int, key: int) -> str:
        """Of a list of places, the expression that holds at a key."""
        if not count:
            return self.part().data.hex()
        places = [(span, self.part().data.hex()) for span in self.spans(count - 1, start)]
        return next((place for span, place in places if key in span), "")


class Index:
    def __init__(self, data: bytes) -> None:
        magic, version, chunk_count, body_size = struct.unpack_from("<8sIIQ", data)
        assert (magic, version) == (b"SYMQIDX\n", 1)
        self.body = data[:body_size]
        blocks = [self.body[start:start + 4096] for start in range(0, body_size, 4096)]
        assert data[body_size:] == b"".join(struct.pack("<Q", xxhash(b, len(b), n)) for n, b in enumerate(blocks))
        self.chunks: dict[int, tuple[int, int, int, list[tuple[int, ...]]]] = {}
        entry = 24
        for _ in range(chunk_count):
            kind, rows, offset, _, row_size, column_count = struct.unpack_from("<IIQQHH", data, entry)
            columns = [struct.unpack_from("<QHB", data, entry + 28 + 11 * i) for i in range(column_count)]
            self.chunks[kind] = (offset, rows, row_size, columns)
            entry += 28 + 11 * column_count

    def cells(self, kind: int, position: int) -> list[int]:
        _, _, row_size, columns = self.chunks[kind]
        row = int.from_bytes(self.body[position:position + row_size], "little")
        return [base + bits(row, offset, width) for base, offset, width in columns]

    def row(self, kind: int, number: int) -> list[int]:
        offset, _, row_size, _ = self.chunks[kind]
        return self.cells(kind, offset + (number - 1) * row_size)

    def rows(self, kind: int) -> list[list[int]]:
        return [self.row(kind, number + 1) for number in range(self.chunks[kind][1])]

    def string(self, offset: int) -> str:
        start = self.chunks[STRINGS][0] + offset
        return self.body[start:self.body.index(0, start)].decode()

    def leaf(self, kind: int, slot: int) -> tuple[list[int], list[list[int]]]:
        """A leaf's keys, and its rows."""
        chunk, _, head_size, _ = self.chunks[kind]
        leaf = chunk + slot // 2
        count, key_width, *rest = self.cells(kind, leaf)
        widths, bases = rest[:3], rest[3:]
        fields = int.from_bytes(self.body[leaf + head_size:leaf + head_size + 2048], "little")
        firsts = [count * key_width + row * sum(widths) for row in range(count + 1)]
        stored = [[bits(fields, first + sum(widths[:i]), widths[i]) for i in range(3)] for first in firsts]
        return ([bits(fields, i * key_width, key_width) for i in range(count)],
                [[value and value + base for value, base in zip(row, bases)] for row in stored])

    def ranges(self, kind: int, slot: int = 1, start: int = 0) -> Iterator[tuple[int, list[int]]]:
        if not slot & 1:
            keys, rows = self.leaf(kind, slot)
            yield from zip((start + key for key in [0, *keys]), rows)
            return
        node = self.chunks[kind][0] + slot // 2
        base, count, shift = struct.unpack_from("<QIB", self.body, node)
        for number, below in enumerate(struct.unpack_from(f"<{count + 1}I", self.body, node + 13)):
            yield from self.ranges(kind, below, base + (number - 1 << shift) if number else start)

    def return_keys(self) -> set[int]:
        """The key after each call site."""
        ranges = dict(self.ranges(CALL_SITES))
        return {key + 1 for (key, row), before in zip(ranges.items(), [[0], *ranges.values()]) if row[0] != before[0]}

    def section_keys(self) -> dict[str, tuple[int, int]]:
        """Each section's key and address."""
        return {self.string(row[0]): (row[1], row[2]) for row in self.rows(SECTIONS)}

    def find_leaf(self, kind: int, key: int) -> tuple[int, int]:
        """The slot that leads to a key's leaf, and its start."""
        chunk = self.chunks[kind][0]
        slot, start = 1, 0
        while slot & 1:
            node = chunk + slot // 2
            base, count, shift = struct.unpack_from("<QIB", self.body, node)
            bucket = min((key - base) >> shift, count - 1) if key >= base else -1
            start = base + (bucket << shift)
            slot, = struct.unpack_from("<I", self.body, node + 13 + 4 * (bucket + 1))
        return slot, start

    def values(self, kind: int, key: int) -> list[int]:
        slot, start = self.find_leaf(kind, key)
        keys, rows = self.leaf(kind, slot)
        return rows[sum(distance <= key - start for distance in keys)]

    def describe_code(self, key: int, code: bytes) -> str:
        first_hash, first_block, _ = self.values(CODE_MAP, key) if CODE_MAP in self.chunks else (0, 0, 0)
        position = first_hash - 1 + (key // 16 - first_block) % 2**32
        stored = first_hash and self.body[self.chunks[CODE_HASHES][0] + position]
        return "unknown" if not stored else "fits" if stored == xxhash(code, 16, 0) % 255 + 1 else "differs"

    def describe_address(self, key: int) -> str:
        place = self.values(SYMBOL_MAP, key)[0]
        if not place or place & 3:
            return "gap" if place else "none"
        symbol = self.row(SYMBOLS, place >> 2)
        parts = [f"{self.string(symbol[2])}+{key - symbol[0]:#x} in {self.string(self.row(SECTIONS, symbol[3])[0])}"]
        scope, line, _ = self.values(LINE_MAP, key)
        while scope:
            function, scope, call_line, _ = self.row(SCOPES, scope)
            name, file, base_line, *_ = self.row(FUNCTIONS, function)
            parts.append(f"{self.string(name)} {self.string(file)}:{line and line + base_line}")
            line = call_line
        return " < ".join(parts)

    def describe_name(self, name: str) -> str:
        digest = xxhash(name.encode(), len(name.encode()), 0)
        bucket = ((digest >> 32) * self.chunks[BUCKETS][1] >> 32) + 1
        first = self.row(BUCKETS, bucket - 1)[0] + 1 if bucket > 1 else 1
        entries = [self.row(ENTRIES, number) for number in range(first, self.row(BUCKETS, bucket)[0] + 1)]
        symbols = [self.row(SYMBOLS, symbol) for symbol, tag in entries if tag == digest & 0x7f]
        return " ".join(hex(symbol[0]) for symbol in symbols if self.string(symbol[2]) == name) or "none"

    def blocks(self, kind: int) -> Iterator[tuple[int, Record]]:
        """Each block of a cold chunk, with its key."""
        offset, count, row_size, _ = self.chunks[kind]
        frames, start = self.body[offset + count * row_size:], 0
        for key, end, size, *_ in self.rows(kind):
            unpacked = ctypes.create_string_buffer(size)
            assert unzstd(unpacked, size, frames[start:end], end - start) == size
            yield key, Record(unpacked.raw)
            start = end

    def types(self) -> Iterator[tuple[int, Record]]:
        for number, block in self.blocks(TYPES):
            while block:
                yield number, block.part()
                number += 1

    def type_names(self) -> dict[int, str]:
        return {number: (record.number(), record.number(), record.string())[2] for number, record in self.types()}

    def describe_type(self, wanted: str) -> str:
        """Its size, and each member with its first bit and its width, or its value, and its type's name."""
        names = self.type_names()
        record = next(record for number, record in self.types() if names[number] == wanted)
        _, _, _, _, size = record.number(), record.number(), record.string(), record.number(), record.number()
        parts, offset, value = [str(size)], 0, 0
        for name in [record.string() for _ in range(record.number())]:
            flags, member_type = record.number(), record.number()
            offset += record.number(True)
            width, bit = divmod(record.number() if flags & 1 else 0, 8)
            value += record.number(True) if flags & 2 else 0
            parts.append(f"{name}={value}" if flags & 2 else f"{name}@{8 * offset + bit}:{width}/{names[member_type]}")
        return " ".join(parts)

    def shift(self) -> int:
        return self.row(SHIFT, 1)[0] if SHIFT in self.chunks else 0

    def declarations(self) -> Iterator[tuple[str, int, int]]:
        for _, block in self.blocks(DECLARATIONS):
            while block:
                yield block.string(), block.number(), block.number()

    def code_ranges(self) -> Iterator[tuple[range, Record]]:
        for end, block in self.blocks(VARIABLES):
            while block:
                start = (end + block.number() + self.shift()) % 2**64
                size = block.number()
                yield range(start, start + size), block.part()
                end = start + size - self.shift()

    def function(self, key: int) -> tuple[int, Record]:
        """Its entry, and its record after the first byte."""
        span, record = next((span, record) for span, record in self.code_ranges() if key in span)
        return (span.start, record) if record.number() else self.function(span.start + record.number(True))

    def describe_variables(self, key: int) -> str:
        """Each in a scope that has the key, with its position, its type's name and its expression."""
        declarations, names = list(self.declarations()), self.type_names()
        entry, record = self.function(key)
        _, uses, _ = record.part(), record.part(), record.part()
        parts = [f"base={record.place(record.number(), entry, key)}"]
        scopes, declaration = [(entry, True)], 0
        while record:
            count, item = divmod(record.number(), 4)
            start, has_key = scopes[-1]
            declaration = declaration + uses.number(True) if item < 2 else 0
            if item < 2:
                name, of_type, position = declarations[declaration]
                parts += [f"{name}#{position}/{names[of_type]}={record.place(count, start, key)}"] * has_key
            elif (count, item) == (0, 3):
                scopes.pop()
            else:
                spans = list(record.spans(count, start))
                scopes.append((spans[0].start if spans else start, any(key in span for span in spans)))
        return " ".join(parts)

    def describe_calls(self, key: int) -> str:
        """Each of the function's, with its key, its target and its arguments."""
        entry, record = self.function(key)
        targets, _, calls = record.part(), record.part(), record.part()
        parts, key = [], entry
        while calls:
            key += calls.number(True)
            count, flags = divmod(calls.number(), 8)
            number, kind = divmod(targets.number() if flags & 2 else 0, 4)
            target = (calls.part().data.hex() if flags & 4 else list(self.declarations())[number][0] if kind == 3
                      else ["?", hex(entry + number), hex(entry - number)][kind])
            arguments = ",".join(f"{calls.part().data.hex()}={calls.part().data.hex()}" for _ in range(count))
            parts.append(f"{key:#x}:{'jump' if flags & 1 else 'call'}:{target}({arguments})")
        return " ".join(parts)

    def describe_global(self, wanted: str) -> str:
        """Its key, its flags and its type's name."""
        wanted_key, parts = xxhash(wanted.encode(), len(wanted.encode()), 0) >> 44, []
        numbers = []
        for key, block in self.blocks(GLOBAL_NAMES):
            while block:
                key, number = key + block.number(), block.number()
                numbers += [number] * (key == wanted_key)
        for key, block in (list(self.blocks(GLOBALS))[number - 1] for number in numbers):
            while block:
                key, flags, of_type, name = key + block.number(), block.number(), block.number(), block.string()
                if name == wanted:
                    parts.append(f"{key if flags & 2 else (key + self.shift()) % 2**64:#x} {flags}"
                                 f" {self.type_names()[of_type]}")
        return " ".join(parts) or "none"

    def answer(self, query: str) -> str:
        kind, _, rest = query.partition(":")
        address, _, code = query.partition("=")
        if kind in ("type", "global"):
            return self.describe_type(rest) if kind == "type" else self.describe_global(rest)
        if kind in ("variables", "calls"):
            return self.describe_calls(int(rest, 16)) if kind == "calls" else self.describe_variables(int(rest, 16))
        if code:
            return self.describe_code(int(address, 16), bytes.fromhex(code))
        return self.describe_address(int(query, 16)) if query.startswith("0x") else self.describe_name(query)


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as source:
        index = Index(source.read())
    for query in sys.argv[2:]:
        print(index.answer(query))

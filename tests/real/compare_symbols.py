"""Checks that every function in a list resolves, at its code address, to its name or an alias."""

import argparse
import sys
from pathlib import Path

from ask import MAPPING_SYMBOL, ask_symq, names_of
from elf import Elf, Symbol


def code_address(symbol: Symbol, content: bytes) -> int:
    """On ppc64 ELFv1 a function's symbol is at a descriptor, whose first word is the code's address."""
    if symbol.section.name != ".opd":
        return symbol.address
    offset = symbol.section.offset + symbol.address - symbol.section.address
    return int.from_bytes(content[offset:offset + 8], "big")


def exported_functions(file: Elf) -> list[tuple[int, str]]:
    content = file.path.read_bytes()
    return [(code_address(symbol, content), symbol.name) for symbol in file.symbols if "FUNC" in symbol.type]


def mapped_functions(file: Elf, system_map: Path) -> list[tuple[int, str]]:
    """System.map calls every label in a code section text, so the symbol table says which are functions."""
    functions = {symbol.name for symbol in file.symbols if "FUNC" in symbol.type}
    rows = [line.split() for line in system_map.read_text().splitlines()]
    return [(int(address, 16), name) for address, kind, name in rows if kind in "tTwW" and name in functions]


def count_wrong(file: Elf, functions: list[tuple[int, str]]) -> int:
    wrong = 0
    replies = ask_symq(file.build_id, [f"{address:#x}" for address, _ in functions])
    for (address, name), answers in zip(functions, replies):
        if not any(name in names_of(answer) and answer["symbol"]["offset"] == 0 for answer in answers):
            print(f"{file.path} {address:#x}: expected {name}, got {[answer['symbol'] for answer in answers]}")
            wrong += 1
    return wrong


def probe_mapping_symbols(file: Elf) -> int:
    """Asks where each one stands. ask_symq refuses an answer that names one."""
    addresses = {symbol.address for symbol in file.symbols if MAPPING_SYMBOL.fullmatch(symbol.name)}
    return len(ask_symq(file.build_id, [f"{address:#x}" for address in addresses])) if addresses else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system-map", type=Path, help="the list; without it, each file's own function symbols")
    parser.add_argument("files", type=Path, nargs="+", help="indexed files")
    options = parser.parse_args()

    total = wrong = probed = 0
    for file in map(Elf, options.files):
        functions = mapped_functions(file, options.system_map) if options.system_map else exported_functions(file)
        total += len(functions)
        wrong += count_wrong(file, functions) if functions else 0
        probed += probe_mapping_symbols(file)
    print(f"{total - wrong} of {total} functions resolve; {probed} mapping symbols probed")
    sys.exit(wrong > 0 or total == 0)


if __name__ == "__main__":
    main()

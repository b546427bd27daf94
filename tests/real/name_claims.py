"""name_claims.py LIBRARY DATABASE: every name that other tools give a place must leave its own build standing."""
import bisect
import random
import re
import subprocess
import sys

PLACES = 1500


def run(*argv: str, stdin: str = "") -> list[str]:
    return subprocess.run(argv, input=stdin, capture_output=True, text=True, check=True).stdout.splitlines()


def code_symbols(library: str, *options: str) -> list[tuple[int, int, str]]:
    rows = (re.fullmatch(r"(\w+) (\w+) [tTwWi] (.*)", line) for line in run("nm", "-S", "-n", *options, library))
    return [(int(row[1], 16), int(row[2], 16), row[3]) for row in rows if row]


def symbolizer_claims(tool: list[str], places: list[int]) -> list[tuple[int, str]]:
    """The tool prints each address, and then a function and a line for each frame."""
    claims = []
    lines = iter(run(*tool, stdin="".join(f"{place:#x}\n" for place in places)))
    for line in lines:
        if line.startswith("0x"):
            place = int(line, 16)
        elif line:
            claims.append((place, line))
            next(lines)
    return claims


def main() -> int:
    library, database = sys.argv[1:]
    random.seed(1)
    functions = random.choices(code_symbols(library), k=PLACES)
    places = sorted(start + random.randrange(size) for start, size, _ in functions)
    claims = set()
    for style in "", "-C":
        exports = code_symbols(library, "-D", *style.split())
        claims |= {(place, exports[bisect.bisect(exports, (place + 1,)) - 1][2])
                   for place in places if place >= exports[0][0]}
        claims |= set(symbolizer_claims(["llvm-addr2line-19", "-afi", *style.split(), "-e", library], places))
        claims |= set(symbolizer_claims(["addr2line", "-afi", *style.split(), "-e", library], places))
    frames = sorted((place, name) for place, name in claims if name != "??")
    name = library.rsplit("/", 1)[-1]
    log = "".join(f"==7==ERROR: AddressSanitizer: SEGV\n    #0 0x1 in {claim} (/lib/{name}+{place:#x})\n"
                  for place, claim in frames)
    answers = subprocess.run(["symq", "--db", database, "--decode", "--json"], input=log, capture_output=True,
                             text=True, check=False).stdout.splitlines()
    refused = [frame for frame, answer in zip(frames, answers) if '"status":"mismatch"' in answer]
    proven = sum('"evidence":["names"]' in answer for answer in answers)
    print(f"{len(frames)} names: {len(answers)} read, {proven} proven, {len(refused)} refused", *refused[:10], sep="\n")
    return 0 if len(answers) == len(frames) and not refused and proven > len(frames) / 3 else 1


sys.exit(main())

"""compare_go.py WHOLE STRIPPED [pie]: symq on a stripped Go program, against Go's addr2line and the whole's DWARF.

`go tool addr2line` gives the outermost function and the innermost line. llvm-symbolizer gives the chain between them.
Only the second is asked about a PIE, of which Go 1.19's addr2line knows nothing.
"""

import json
import random
import subprocess
import sys

SAMPLE_SIZE = 20000


def ask(addresses: list[int], *command: str) -> list[str]:
    request = "".join(f"{address:#x}\n" for address in addresses)
    return subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def function_bytes(program: str) -> list[int]:
    """C code and the linker's markers have no dot in their names, or no size."""
    rows = [line.split(None, 3) for line in subprocess.check_output(["nm", "-S", program], text=True).splitlines()]
    return [int(row[0], 16) + offset for row in rows
            if len(row) == 4 and row[2] in "Tt" and "." in row[3] and not row[3].startswith(("go.", "go:", "_", "x_"))
            for offset in range(int(row[1], 16))]


def main() -> None:
    whole, stripped = sys.argv[1:3]
    addresses = random.Random(1).sample(function_bytes(whole), SAMPLE_SIZE)
    ours = [json.loads(line)["answers"][0] for line in ask(addresses, "symq", "--json", "-e", stripped)]
    go = [] if sys.argv[3:] else ask(addresses, "go", "tool", "addr2line", whole)
    llvm = ask(addresses, "llvm-symbolizer-19", "--output-style=JSON", "-e", whole)
    places = [(answer["symbol"]["name"], "{file}:{line}".format(**answer["frames"][0])) for answer in ours]
    other_places = sum(place != theirs for place, theirs in zip(places, zip(go[::2], go[1::2])))
    other_chains = sum([frame["line"] for frame in answer["frames"]] !=
                       [frame["Line"] for frame in json.loads(reply)["Symbol"]]
                       for answer, reply in zip(ours, llvm, strict=True))
    inlined = sum(len(answer["frames"]) > 1 for answer in ours)
    print(f"{other_places} of {len(go) // 2} addresses differ from go tool addr2line, and {other_chains} of "
          f"{len(llvm)} from DWARF's chain; {inlined} are in inlined code")
    sys.exit(other_places > 0 or other_chains > SAMPLE_SIZE // 100 or not inlined)


main()

"""evidence.py RAN OTHER RAN_DB OTHER_DB BOTH_DB: made-up crashes of the library RAN, decoded against each database.

objdump gives the instructions and the calls. A location is wrong in the build OTHER if addr2line names another function
there. Each library must have its debug information joined to it.
"""
import random
import re
import subprocess
import sys
from typing import NamedTuple

BASE = 0x7F3A51C00000
TRACES = 30_000
SEGFAULTS = 3_000
CODE_BEFORE, CODE_SIZE = 42, 64
ANSWER = re.compile(r'"status":"(\w+)","object":{"id":"(\w+)"[^}]*},"evidence":\[([^]]*)]')

Crash = tuple[str, list[int]]  # its lines, and the link address of the byte that each location is about


class Answer(NamedTuple):
    status: str
    id: str
    evidence: str


def run(*argv: str, stdin: str = "") -> str:
    return subprocess.run(argv, input=stdin, capture_output=True, text=True, check=True).stdout


def read_code(library: str) -> tuple[list[int], list[int]]:
    """The addresses of the instructions in .text, and of those that follow a call."""
    listing = run("objdump", "-d", "-j", ".text", "--no-show-raw-insn", library)
    rows = re.findall(r"^ +([0-9a-f]+):\t(.*)", listing, re.M)
    instructions = [int(address, 16) for address, text in rows if not re.search("nop|xchg +%ax,%ax", text)]
    returns = [int(after[0], 16) for row, after in zip(rows, rows[1:]) if row[1].startswith("call")]
    return instructions, returns


def make_trace(returns: list[int]) -> Crash:
    frames = random.sample(returns, 3)
    lines = "".join(f"/lib/libc.so.6(+{frame:#x})[{BASE + frame:#x}]\n" for frame in frames)
    return "Backtrace:\n" + lines, [frame - 1 for frame in frames]


def code_segment(library: str) -> tuple[int, int]:
    """Its first page, and the length of its pages. Its addresses must be its file offsets."""
    offset, address, size = (int(number, 16) for number in re.findall(
        r"LOAD +(\S+) (\S+) \S+ \S+ (\S+) R E", run("readelf", "--segments", "--wide", library))[0])
    assert offset == address and address % 4096 == 0
    return address, -(-size // 4096) * 4096


def make_segfault(image: bytes, start: int, length: int, fault: int) -> Crash:
    code = [f"{byte:02x}" for byte in image[fault - CODE_BEFORE:][:CODE_SIZE]]
    code[CODE_BEFORE] = f"<{code[CODE_BEFORE]}>"
    return (f"a[7]: segfault at 0 ip {BASE + fault:016x} sp 00007ffd49a69078 error 4 in "
            f"libc.so.6[{BASE + start:x}+{length:x}]\nCode: {' '.join(code)}\n"), [fault]


def decode(database: str, crashes: list[Crash]) -> list[list[Answer]]:
    """For each crash, the answers to all its locations."""
    done = subprocess.run(["symq", "--db", database, "--decode", "--json"], capture_output=True, text=True,
                          input="".join(lines for lines, _ in crashes), check=False)
    # Only the start of each answer is read, since all of it would take gigabytes.
    locations = [[Answer(*fields) for fields in ANSWER.findall(line)] for line in done.stdout.splitlines()]
    assert done.returncode in (0, 1) and all(locations), done.stderr
    assert len(locations) == sum(len(places) for _, places in crashes)
    rest = iter(locations)
    return [[answer for _ in places for answer in next(rest)] for _, places in crashes]


def functions(library: str, crashes: list[Crash]) -> list[list[str]]:
    addresses = sorted({place for _, places in crashes for place in places})
    printed = run("addr2line", "-f", "-e", library, stdin="".join(f"{address:#x}\n" for address in addresses))
    names = dict(zip(addresses, printed.splitlines()[::2]))
    return [[names[place] for place in places] for _, places in crashes]


def is_accepted(answers: list[Answer]) -> bool:
    """Neither refused nor said to be unverified."""
    return any(answer.status != "mismatch" and answer.evidence != "" for answer in answers)


def judge(label: str, crashes: list[Crash], for_other: list[Crash], evidence: str, allowed: int) -> bool:
    ran, other, ran_database, other_database, both = sys.argv[1:]
    ran_id = re.findall(r"Build ID: (\w+)", run("readelf", "--notes", ran))[0]
    right = decode(ran_database, crashes)
    refused = sum(any(answer.status == "mismatch" for answer in answers) for answers in right)
    proven = sum(all(evidence in answer.evidence for answer in answers) for answers in right)
    lost = sum(all(answer.id != ran_id for answer in answers) for answers in decode(both, crashes))
    wrong = [ours != theirs for ours, theirs in zip(functions(ran, crashes), functions(other, crashes))]
    unsaid = sum(is_wrong and is_accepted(answers)
                 for is_wrong, answers in zip(wrong, decode(other_database, for_other)))
    print(f"{len(crashes)} {label}: in the right build {refused} refused and {proven} proven by {evidence}, among both "
          f"{lost} lost; in the other build {sum(wrong)} wrong, {unsaid} of them unsaid")
    return (not refused and not lost and proven > 0.9 * len(crashes) and sum(wrong) > len(crashes) / 2
            and unsaid <= allowed)


def main() -> int:
    random.seed(1)
    ran, other = sys.argv[1:3]
    instructions, returns = read_code(ran)
    with open(ran, "rb") as file:
        image = file.read()
    traces = [make_trace(returns) for _ in range(TRACES)]
    faults = random.sample(instructions, SEGFAULTS)
    # Against the other build, a line is given that build's length of code, so that only its bytes can tell.
    own, disguised = ([make_segfault(image, *segment, fault) for fault in faults]
                      for segment in (code_segment(ran), code_segment(other)))
    # Some traces are just as possible in the other build, and nothing can tell those.
    other_returns = set(read_code(other)[1])
    possible = [trace for trace in traces if all(place + 1 in other_returns for place in trace[1])]
    untellable = sum(ours != theirs for ours, theirs in zip(functions(ran, possible), functions(other, possible)))
    print(f"{untellable} wrong traces have only return addresses of the other build")
    holds = [judge("traces", traces, traces, "calls", untellable + TRACES // 5000),
             judge("segfaults", own, disguised, "code", SEGFAULTS // 100)]
    return 0 if all(holds) else 1


sys.exit(main())

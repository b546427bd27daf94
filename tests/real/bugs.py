#!/usr/bin/env python3
"""Generated bugs that end a program in many ways, under many signal handlers.

Usage: bugs.py source         prints the C++ source; with the arguments BUG-HANDLER, it crashes
       bugs.py crashes        prints each such argument
       bugs.py judge SPLITS   reads the JSON of groups, whose files are named BUG-HANDLER.*; fails if two bugs share
                              a group, or if more than SPLITS bugs have several
"""
import collections
import json
import sys
from pathlib import Path

# Each way is taken by three bugs, and the first two of them have one caller; the third's makes a tail call.
# `@` is the bug's number.
BUGS_PER_WAY = 3
WAYS = {
    "store": "nowhere[@] = 1",
    "division": "sink = @ / zero",
    "null call": "no_function()",
    "trap": "__builtin_trap()",
    "abort": "abort()",
    "assertion": "assert(zero == @ + 1)",
    "strlen": "sink = strlen((char *)nowhere)",
    "printf": 'snprintf(buffer, sizeof(buffer), "%d %s", @, (char *)nowhere + 8)',
    "double free": "char *volatile twice = (char *)malloc(24); free(twice); free(twice)",
    "exception": 'throw std::runtime_error("@")',
    "library's exception": "sink = std::vector<int>(2).at(zero + 2)",
    "overflow": "volatile char room[256]; room[zero] = 0; bug@(); sink = room[zero]",
    "own helper": "sink = peek(nowhere)",
    "reporter": 'grumble("@")',
    "reporter of three levels": 'lament("%d", @)',
    "inlined reporter": "shrug()",
    "undeclared reporter": 'sigh("@")',
    "reporter that traps": "stumble()",
    "reporter that faults": "topple()",
    "reporter that throws": 'toss("@")',
    "reporter in a destructor": "Farewell().add(@)",
    "check and reporter": "insist(zero)",
    "logger with levels": 'say(zero + 3, "%d", @)',
    "logger with a stream": "Diary(zero + 3).add(@)",
}
HANDLERS = 6

HEAD = """\
#include <cassert>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>
#include <unistd.h>
#include <vector>

#define APART __attribute__((noinline))
#define ENDS __attribute__((noreturn))
int *volatile nowhere;
void (*volatile no_function)();
volatile int sink, zero;
char buffer[64];

APART int peek(int *place) { return *place; }
APART ENDS void grumble(const char *why) { fputs(why, stderr); abort(); }
APART ENDS void vlament(const char *form, va_list rest) { vsnprintf(buffer, 64, form, rest); grumble(buffer); }
APART ENDS void lament(const char *form, ...) { va_list rest; va_start(rest, form); vlament(form, rest); }
static inline ENDS void shrug() { sink = 2; abort(); }
APART void bow() { abort(); }
APART void sigh(const char *why) { fputs(why, stderr); bow(); }
APART ENDS void stumble() { sink = 3; __builtin_trap(); }
APART ENDS void tumble() { *nowhere = 0xbad; abort(); }
APART ENDS void topple() { sink = 4; tumble(); }
APART ENDS void toss(const char *why) { throw std::logic_error(why); }
struct Farewell { void add(int n) { sink = n; } APART ENDS ~Farewell() { abort(); } };
void insist(bool holds) { if (!holds) grumble("insist"); }
APART void vsay(int level, const char *form, va_list rest) { vfprintf(stderr, form, rest); if (level > 2) abort(); }
APART void say(int level, const char *form, ...)
{
va_list rest;
va_start(rest, form);
vsay(level, form, rest);
va_end(rest);
}
struct Diary {
int level;
Diary(int level) : level(level) {}
void add(int n) { sink = n; }
APART void flush() { if (level > 2) abort(); }
APART ~Diary() { flush(); sink = 0; }
};

static int handler;
static void on_signal(int number)
{
for (int each : { SIGSEGV, SIGABRT, SIGFPE, SIGILL })
signal(each, SIG_DFL);
if (handler == 1)
raise(number);
if (handler == 2)
abort();
if (handler == 3)
lament("signal %d", number);
if (handler == 4 && !kill(getpid(), number))
while (gettid() != getpid())
pause();
}
"""

TAIL = """\
static void *serve(void *bug)
{
static char room[1 << 16];
stack_t other = { room, 0, sizeof(room) };
sigaltstack(&other, 0);
callers[(long)bug]((long)bug);
return 0;
}
int main(int, char **words)
{
struct sigaction action = {};
pthread_t thread;
long bug;
sscanf(words[1], "%ld-%d", &bug, &handler);
action.sa_handler = on_signal;
action.sa_flags = SA_ONSTACK | (bug % 2 ? SA_SIGINFO : 0);
for (int each : { SIGSEGV, SIGABRT, SIGFPE, SIGILL })
if (handler)
sigaction(each, &action, 0);
if ((bug + handler) % 2)
serve((void *)bug);
pthread_create(&thread, 0, serve, (void *)bug);
pthread_join(thread, 0);
}
"""

STATEMENTS = [statement for statement in WAYS.values() for _ in range(BUGS_PER_WAY)]


def source() -> str:
    bugs = "".join(f"{['APART', 'static', 'static APART'][n % BUGS_PER_WAY]} void bug{n}()\n"
                   f"{{\nsink = {n};\nif (!zero) {{ {statement.replace('@', str(n))}; }}\nsink = -{n};\n}}\n"
                   for n, statement in enumerate(STATEMENTS))
    firsts = range(0, len(STATEMENTS), BUGS_PER_WAY)
    callers = "".join(f"void both{n}(long bug)\n{{\nif (bug == {n})\nbug{n}();\nelse\nbug{n + 1}();\nsink = 0;\n}}\n"
                      f"APART void jump{n}()\n{{\nbug{n + 2}();\n}}\n"
                      f"void only{n}(long)\n{{\njump{n}();\nsink = 0;\n}}\n" for n in firsts)
    table = ", ".join(f"both{n}, both{n}, only{n}" for n in firsts)
    return f"{HEAD}{bugs}{callers}void (*const callers[])(long) = {{ {table} }};\n{TAIL}"


def judge(most_splits: int) -> bool:
    groups = [json.loads(line) for line in sys.stdin]
    signatures = collections.defaultdict(list)
    merged = 0
    for group in groups:
        bugs = sorted({int(Path(name).name.split("-")[0]) for name in group["files"]})
        for bug in bugs:
            signatures[bug].append(f"{group['signature']} ({group['count']})")
        if bugs[1:]:
            merged += 1
            print(f"bugs {bugs} share the group {group['signature']}")
    splits = {bug: own for bug, own in sorted(signatures.items()) if own[1:]}
    for bug, own in splits.items():
        print(f"bug {bug}, {list(WAYS)[bug // BUGS_PER_WAY]}, is split: {'; '.join(own)}")
    print(f"{sum(group['count'] for group in groups)} crashes of {len(signatures)} bugs are in {len(groups)} groups: "
          f"{merged} hold several bugs, and {len(splits)} bugs are split")
    return len(signatures) == len(STATEMENTS) and not merged and len(splits) <= most_splits


if __name__ == "__main__":
    if sys.argv[1] == "source":
        print(source(), end="")
    elif sys.argv[1] == "crashes":
        print(*(f"{bug}-{handler}" for bug in range(len(STATEMENTS)) for handler in range(HANDLERS)), sep="\n")
    else:
        sys.exit(not judge(int(sys.argv[2])))

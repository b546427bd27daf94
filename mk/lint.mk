# make lint: formatters and linters, on every tracked file of their kind.

tracked = $(shell git ls-files $(1))
LINTED_C = $(filter-out fixtures/%,$(call tracked,'*.c'))
SCRIPTS = $(sort $(call tracked,'*.bats' '*.bash' '*.sh') $(shell git grep -lE '^\#!/(usr/)?bin/(env )?(ba)?sh' -- ':!*.md'))
PYTHON = $(sort $(call tracked,'*.py') $(shell git grep -lE '^\#!/usr/bin/(env )?python3'))

.PHONY: lint lint-includes lint-layers lint-format lint-shell lint-python lint-tidy
lint: lint-includes lint-layers lint-format lint-shell lint-python lint-tidy

# Includes run one way between folders: tsort fails on a loop. The writer and the reader meet only in query/lib.
lint-includes:
	@git grep '^#include "' -- build-db common query schema | sed 's|/[^/]*:#include "| |; s|/[^/]*"$$||' | tsort >/dev/null
	@! git grep -E '^#include "build-db/' -- common query schema
	@! git grep -P '^#include "query/(?!lib/)' -- build-db common schema query/lib

# Below the front ends, nothing exits, prints, spawns or sets a signal, and a flag is named only within a whole command.
BELOW_FRONT_ENDS = $(addprefix query/,lib scope evidence space demangle resolve parse crash core vmcore dump input cause)
lint-layers:
	@! git grep -E '\b(_?exit|say|f?printf|f?puts|perror|fork|posix_spawnp?|exec[lv]p?|system|signal|sigaction)\(' -- $(BELOW_FRONT_ENDS)
	@! git grep -P '`[^`]*`(*SKIP)(*FAIL)|(^\s*|/)\*.*(*SKIP)(*FAIL)|[ "(](--[a-z][a-z-]+|-[a-z])[ ,;"]' -- $(BELOW_FRONT_ENDS)

# The source among the captured logs keeps the lines that its oopses name.
lint-format:
	@clang-format --dry-run --Werror $(call tracked,'*.c' '*.h' '*.cc' ':!fixtures/logs')

lint-shell:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)

lint-python:
	@flake8 --max-line-length 120 $(PYTHON)
	@mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy $(filter-out tests/cli/%,$(PYTHON))

# At its default budget the static analyzer alone takes five minutes on two cores. `ANALYZER_BUDGET=` gives that.
ANALYZER_BUDGET ?= -Xclang -analyzer-config -Xclang max-nodes=6000
lint-tidy:
	@printf '%s\n' $(LINTED_C) | xargs -P "$$(nproc)" -n 4 sh -c \
		'clang-tidy --quiet "$$@" -- -std=gnu11 -D_GNU_SOURCE -I. -Iquery/lib $(ANALYZER_BUDGET)' tidy

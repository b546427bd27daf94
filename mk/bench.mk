# Checks and measurements on real Debian packages, which these targets download.
#   make test-real [ONLY='oracles ...']          files of tests/real
#   make bench [ONLY='lookup ...'] [QUICK=1]     groups of tests/bench/main.py
#     SYMCACHE=PATH                              adds the group symcache: symbolic's _lowlevel__lib.so
#   make bench-docs                              puts the last whole run's figures into docs/

LLVM_CONFIG ?= llvm-config-19
BENCH_BIN := $(BUILD)/bench/bin
BENCH_C_PROGRAMS := $(addprefix $(BENCH_BIN)/,stopwatch symq_lookup symcache \
	floor_empty floor_libdw floor_reads floor_sqlite)
BENCH_PYTHON := PYTHONPATH=$(abspath tests/real) python3

.PHONY: test-real bench bench-docs
test-real: all
	SYMQ_BUILD=$(abspath $(BUILD)) bats $(or $(ONLY:%=tests/real/%.bats),tests/real)

bench: all $(BENCH_C_PROGRAMS) $(BENCH_BIN)/gsym_lookup $(BENCH_BIN)/no_readahead.so
	@$(BENCH_PYTHON) tests/bench/main.py --build $(BUILD) $(if $(QUICK),--quick) \
		$(if $(SYMCACHE),--symcache $(SYMCACHE)) $(ONLY)

bench-docs:
	$(BENCH_PYTHON) tests/bench/publish.py $(BUILD)/bench/results.json docs

$(BENCH_BIN)/symq_lookup: $(BUILD)/lib/libsymq.a
$(BENCH_BIN)/symq_lookup $(BENCH_BIN)/floor_sqlite: BENCH_LIBS = $(shell $(PKG_CONFIG) --libs sqlite3)
$(BENCH_BIN)/floor_libdw: BENCH_LIBS = $(shell $(PKG_CONFIG) --libs libdw)

$(BENCH_C_PROGRAMS): $(BENCH_BIN)/%: $(BUILD)/obj/tests/bench/harness/%.o
	@mkdir -p $(@D)
	$(LINK) $^ $(BENCH_LIBS) -o $@

$(BENCH_BIN)/no_readahead.so: tests/bench/harness/no_readahead.c
	@mkdir -p $(@D)
	$(COMPILE) -shared -fPIC $< -o $@

$(BENCH_BIN)/gsym_lookup: tests/bench/harness/gsym_lookup.cc tests/bench/harness/timing.h
	@mkdir -p $(@D)
	$(CXX) -O2 -I. $(shell $(LLVM_CONFIG) --cxxflags) $< $(shell $(LLVM_CONFIG) --ldflags --libs) -o $@

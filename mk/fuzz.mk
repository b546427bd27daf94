# make fuzz: each libFuzzer target in turn, for FUZZ_SECONDS. FUZZ_TARGETS=elf picks one.
# make fuzz-short: the kept inputs, then a fixed number of seeded runs.
# make test-tsan: the threaded paths under ThreadSanitizer.

CLANG ?= clang
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CFLAGS := -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
TSAN_BUILD := $(BUILD)/tsan

.PHONY: fuzz fuzz-short test-tsan
# In a short run, optimizing would take longer than the fuzzing.
fuzz: FUZZ_CFLAGS += -O1
fuzz-short: override FUZZ_SECONDS = short
fuzz fuzz-short:
	$(MAKE) BUILD=$(BUILD)/$@ CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)' $(addprefix $(BUILD)/$@/bin/,symdb $(FUZZ_TARGETS:=_fuzz))
	SYMQ_BUILD=$(abspath $(BUILD)/$@) tests/fuzz/make-seeds $(BUILD)/$@
	tests/fuzz/run $(BUILD)/$@ $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# An archive, so that a target holds, and counts as its coverage, only what it can reach.
$(BUILD)/obj/everything.a: $(call objects,$(filter-out %/main.c query/dropin/% %_fuzz.c,\
		$(WRITER_SOURCES) $(READER_SOURCES) $(SHARED_SOURCES) $(wildcard tests/fuzz/*.c)))
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $^

.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/bin/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/everything.a
	@mkdir -p $(@D)
	$(LINK) -fuse-ld=lld -fsanitize=fuzzer $^ $(WRITER_LIBS) $(READER_LIBS) $(LDLIBS) -o $@

test-tsan:
	$(MAKE) BUILD=$(TSAN_BUILD) CC=$(CLANG) CFLAGS='-gline-tables-only -fsanitize=thread' \
		$(TSAN_BUILD)/bin/symdb $(TSAN_BUILD)/bin/symq $(TSAN_BUILD)/tests/index_test
	$(TSAN_BUILD)/tests/index_test '*threads*'
	SYMQ_BUILD=$(abspath $(TSAN_BUILD)) bats tests/fuzz/threads.bats

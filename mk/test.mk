# make test: unit and command-line tests, on fixtures built from source.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
WRITER_OBJECTS := $(call objects,$(filter-out %/main.c,$(WRITER_SOURCES)) $(SHARED_SOURCES))
READER_OBJECTS := $(call objects,$(filter-out %/main.c,$(READER_SOURCES)))

.PHONY: test
test: all $(UNIT_TESTS)
	SYMQ_BUILD=$(abspath $(BUILD)) tests/run $(UNIT_TESTS)

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(WRITER_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(WRITER_LIBS) $(shell $(PKG_CONFIG) --libs cmocka) $(LDLIBS) -o $@

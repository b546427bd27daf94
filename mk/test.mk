# make test: unit and command-line tests, on fixtures built from source.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))

.PHONY: test
test: all $(UNIT_TESTS) $(BUILD)/tests/compare_variables
	SYMQ_BUILD=$(abspath $(BUILD)) tests/run $(UNIT_TESTS)

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/everything.a
	@mkdir -p $(@D)
	$(LINK) $^ $(WRITER_LIBS) -liberty $(shell $(PKG_CONFIG) --libs cmocka) $(LDLIBS) -o $@

test-real: $(BUILD)/tests/compare_variables
$(BUILD)/tests/compare_variables: $(call objects,tests/real/compare_variables.c $(SHARED_SOURCES))
	@mkdir -p $(@D)
	$(LINK) $^ $(WRITER_LIBS) $(shell $(PKG_CONFIG) --libs libdw) $(LDLIBS) -o $@

# make test-real and make bench: checks and measurements on real Debian packages, which they download.

.PHONY: test-real
test-real: all
	SYMQ_BUILD=$(abspath $(BUILD)) bats $(or $(ONLY:%=tests/real/%.bats),tests/real)

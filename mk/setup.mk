# make setup: installs the Debian packages that are missing. make demo: a first crash report.

BUILD_PACKAGES := gcc libc6-dev pkg-config libelf-dev libdw-dev libsqlite3-dev libxxhash-dev libarchive-dev \
	liblzma-dev libzstd-dev libdeflate-dev libiberty-dev zlib1g-dev libsnappy-dev libkdumpfile-dev libcapstone-dev
DEMO_PACKAGES := libc6-dbg gdb
TEST_PACKAGES := scdoc libcmocka-dev bats parallel sqlite3 g++ clang clang-19 lld llvm llvm-19 libclang-rt-dev elfutils dwz pahole \
	rpm xz-utils zstd lz4 lzop liblzo2-2 jq qemu-user bzip2 cpio strace procps zsh bash-completion groff-base python3 \
	$(addprefix binutils-,x86-64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf powerpc64-linux-gnu \
		riscv64-linux-gnu s390x-linux-gnu)
# Only from Debian 13 on is gold a package of its own.
TEST_PACKAGES += $(if $(wildcard /usr/bin/ld.gold),,binutils-gold)
LINT_PACKAGES := git clang-format clang-tidy shellcheck flake8 mypy
REAL_DATA_PACKAGES := golang-go rustc qemu-system-x86 qemu-system-arm makedumpfile python3-drgn \
	qemu-system-ppc qemu-system-misc gdb-multiarch g++-aarch64-linux-gnu flex bison bc redis-server default-jdk-headless \
	$(foreach arch,arm64 armhf ppc64el ppc64 s390x riscv64 i386,libc6-dev-$(arch)-cross libgcc-12-dev-$(arch)-cross) \
	llvm-19-dev util-linux-extra valgrind linux-perf linux-source-6.1 openssh-client libnss-wrapper debhelper lintian fakeroot git time \
	mariadb-server-core libgoogle-glog-dev libabsl-dev libglib2.0-dev qtbase5-dev systemd-journal-remote nodejs bsdutils

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive
INSTALLED = $(shell dpkg-query --show --showformat '$${db:Status-Status}=$${Package} ' | grep -oP '\binstalled=\K\S+')
install_missing = $(if $(1),$(AS_ROOT) apt-get -qq update && $(AS_ROOT) apt-get -qqy --no-install-recommends install $(1))

# `make setup demo` leaves out the tests' compilers, which are larger than all the rest.
WANTED_PACKAGES = $(BUILD_PACKAGES) $(DEMO_PACKAGES) $(if $(NEEDS_TESTS),$(TEST_PACKAGES))
NEEDS_TESTS = $(filter-out setup demo,$(or $(filter-out setup,$(MAKECMDGOALS)),test))

.PHONY: setup setup-lint setup-real demo
setup:
	$(call install_missing,$(filter-out $(INSTALLED),$(WANTED_PACKAGES)))

setup-lint: setup
	$(call install_missing,$(filter-out $(INSTALLED),$(LINT_PACKAGES)))

setup-real: setup
	$(call install_missing,$(filter-out $(INSTALLED),$(REAL_DATA_PACKAGES)))

demo: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" examples/demo "$(BUILD)/demo"

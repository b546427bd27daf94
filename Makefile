# `make` builds build/bin/symdb, build/bin/symq and build/lib/libsymq. The other targets are in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/.*SYMQ_VERSION "\(.*\)"/\1/p' common/version.h)
SONAME := libsymq.so.1

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers
OWN_CFLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -pthread $(WARNINGS)

# Each step prints one short line. V=1 prints its whole command instead, and `make -s` nothing.
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(filter 1,$(V)),,@$(if $(IS_SILENT),,printf '  %-5s %s\n' $(1) $@;))
COMPILE = $(call step,CC) $(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(call step,LINK) $(CC) -pthread $(CFLAGS) $(LDFLAGS)

WRITER_LIBS = $(shell $(PKG_CONFIG) --libs libelf sqlite3 libarchive liblzma libzstd libdeflate zlib)

# Loading shared libraries would be a quarter of a lookup's whole time. Distributions set STATIC_READER=no.
STATIC_READER ?= yes
READER_LIBS_yes = $(if $(STATIC_LIBELF_LINKS),$(call static_libs,libelf),-lelf) $(call static_libs,sqlite3 zlib libzstd libdeflate) -lm
READER_LIBS_no = $(shell $(PKG_CONFIG) --libs libelf sqlite3 zlib libzstd libdeflate)
READER_LIBS = $(READER_LIBS_$(STATIC_READER)) -liberty
static_libs = $(patsubst -l%,-l:lib%.a,$(filter-out -lm -ldl -lpthread,$(shell $(PKG_CONFIG) --static --libs $(1))))
# Debian 13's libelf.a calls functions that no package provides.
STATIC_LIBELF_LINKS = $(shell echo 'int main(void) { return 0; }' | \
	$(CC) -xc - -pthread -Wl,-u,elf_memory $(call static_libs,libelf) -o /dev/null 2>/dev/null && echo yes)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBRARY_SOURCES := $(wildcard query/lib/*.c query/scope/*.c query/evidence/*.c query/space/*.c) \
	$(addprefix common/,arch.c error.c hash.c kallsyms.c line_reader.c shell.c vector.c)
SHARED_SOURCES := $(wildcard common/*.c query/lib/*.c query/lib/cold/*.c)
WRITER_SOURCES := $(wildcard build-db/*/*.c)
READER_SOURCES := $(filter-out query/lib/%,$(wildcard query/*/*.c))
SHIMS := $(addprefix $(BUILD)/libexec/symq/,addr2line llvm-symbolizer)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/bin/symdb $(BUILD)/bin/symq $(SHIMS) $(BUILD)/lib/libsymq.a $(BUILD)/lib/libsymq.so

# With `make -j setup ...`, nothing may start to compile before its headers are installed.
SETUP := $(filter setup%,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/obj/pic/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -fno-lto -MMD -MP -c $< -o $@

# Runs only after a check of the processor.
%/query/lib/hot_lookup.o: OWN_CFLAGS += $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),-mavx2 -mbmi -mbmi2)
$(call objects,build-db/catalog/store.c): $(wildcard schema/*.sql)

# Bound at the start, or each worker process would bind the same functions again.
$(BUILD)/bin/symdb: $(call objects,$(WRITER_SOURCES) $(SHARED_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -Wl,-z,now $^ $(WRITER_LIBS) $(LDLIBS) -o $@

$(BUILD)/bin/symq: $(call objects,$(READER_SOURCES) $(SHARED_SOURCES))
	@mkdir -p $(@D)
	$(LINK) $^ $(READER_LIBS) $(LDLIBS) -o $@

# symq is each drop-in when it is started under that name.
$(SHIMS): | $(BUILD)/bin/symq
	@mkdir -p $(@D)
	$(call step,LN) ln -sf ../../bin/symq $@

# One object whose only global symbols are the public ones, so that no name of ours meets a user's.
$(BUILD)/obj/libsymq.o: $(call objects,$(addprefix pic/,$(LIBRARY_SOURCES)))
	$(call step,LINK) $(CC) -r -nostdlib $^ -o $@ && $(OBJCOPY) --localize-hidden $@

$(BUILD)/obj/demangler.o: $(call objects,pic/query/demangle/demangle.c)
	$(call step,LINK) $(CC) -r -nostdlib $^ -liberty -o $@ && $(OBJCOPY) --keep-global-symbol=symq_demangle $@

$(BUILD)/lib/libsymq.a: $(BUILD)/obj/libsymq.o $(BUILD)/obj/demangler.o
	@mkdir -p $(@D)
	$(call step,AR) $(AR) rcsD $@ $^

$(BUILD)/lib/$(SONAME): $(BUILD)/obj/libsymq.o $(BUILD)/obj/demangler.o query/lib/symq.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=query/lib/symq.map $(filter %.o,$^) \
		$(shell $(PKG_CONFIG) --libs sqlite3) -o $@

$(BUILD)/lib/libsymq.so: $(BUILD)/lib/$(SONAME)
	$(call step,LN) ln -sf $(SONAME) $@

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

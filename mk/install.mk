# make install, make uninstall, make man.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
INSTALL ?= install
SCDOC ?= scdoc

# symq finds the drop-ins as ../libexec/symq, so bin and libexec cannot be placed apart.
TO_BIN = $(DESTDIR)$(PREFIX)/bin
TO_SHIMS = $(DESTDIR)$(PREFIX)/libexec/symq
TO_INCLUDE = $(DESTDIR)$(PREFIX)/include
TO_LIB = $(DESTDIR)$(LIBDIR)
TO_MAN = $(DESTDIR)$(PREFIX)/share/man
TO_BASH = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
TO_ZSH = $(DESTDIR)$(ZSH_COMPLETION_DIR)

PROGRAMS := $(BUILD)/bin/symdb $(BUILD)/bin/symq ops/symdb-backfill
MAN_PAGES := $(patsubst %.scd,$(BUILD)/%,$(wildcard man/*.scd))

# $(call inside,FOLDER,FILES): where FILES are once they are installed in FOLDER.
inside = $(foreach name,$(notdir $(2)),"$(1)/$(name)")

.PHONY: man install uninstall
man: $(MAN_PAGES)

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	$(call step,MAN) $(SCDOC) <$< >$@

install: all man
	$(INSTALL) -D -m 755 -t "$(TO_BIN)" $(PROGRAMS)
	$(INSTALL) -d "$(TO_SHIMS)"
	cp -P --remove-destination $(SHIMS) "$(TO_SHIMS)"
	$(INSTALL) -D -m 644 -t "$(TO_INCLUDE)" query/lib/symq.h
	$(INSTALL) -D -m 644 -t "$(TO_LIB)" $(BUILD)/lib/libsymq.a $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) "$(TO_LIB)/libsymq.so"
	{ printf 'prefix=%s\nlibdir=%s\nversion=%s\n' "$(PREFIX)" "$(LIBDIR)" $(VERSION); cat mk/symq.pc.in; } | \
		$(INSTALL) -D -m 644 /dev/stdin "$(TO_LIB)/pkgconfig/symq.pc"
	$(INSTALL) -D -m 644 -t "$(TO_MAN)/man1" $(filter %.1,$(MAN_PAGES))
	$(INSTALL) -D -m 644 -t "$(TO_MAN)/man3" $(filter %.3,$(MAN_PAGES))
	$(INSTALL) -D -m 644 completion/symq.bash "$(TO_BASH)/symq"
	ln -sf symq "$(TO_BASH)/symdb"
	$(INSTALL) -D -m 644 completion/symq.zsh "$(TO_ZSH)/_symq"

uninstall:
	rm -f $(call inside,$(TO_BIN),$(PROGRAMS)) $(call inside,$(TO_SHIMS),$(SHIMS)) "$(TO_INCLUDE)/symq.h" \
		$(call inside,$(TO_LIB),libsymq.a libsymq.so $(SONAME)) "$(TO_LIB)/pkgconfig/symq.pc" \
		$(call inside,$(TO_MAN)/man1,$(filter %.1,$(MAN_PAGES))) \
		$(call inside,$(TO_MAN)/man3,$(filter %.3,$(MAN_PAGES))) \
		$(call inside,$(TO_BASH),symq symdb) "$(TO_ZSH)/_symq"
	test ! -d "$(TO_SHIMS)" || rmdir --ignore-fail-on-non-empty "$(TO_SHIMS)"

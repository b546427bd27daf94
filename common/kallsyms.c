#include "common/kallsyms.h"

#include "common/error.h"
#include "common/line_reader.h"
#include "common/scan.h"

/* A module's lines come together, so only the latest name needs comparing. */
static const char *module_named(struct kallsyms *copy, struct span name)
{
	const char *latest = copy->modules.count ? *vector_last(&copy->modules) : "";

	if (strlen(latest) == name.length && memcmp(latest, name.start, name.length) == 0)
		return latest;
	return vector_add(&copy->modules, NULL)
		       ? *vector_last(&copy->modules) = allocated(strndup(name.start, name.length))
		       : NULL;
}

static bool add_line(void *context, const char *line)
{
	struct kallsyms *copy = context;
	struct kallsyms_entry entry = { .position = (uint32_t)copy->entries.count };
	const char *cursor = line;
	struct span type;
	struct span name;
	struct span module;

	if (strstr(line, "The real System.map is in"))
		return fail("this is Debian's stub; the real System.map is in the kernel's -dbg package");
	/* nm lists an undefined symbol without an address. */
	if (starts_with(line, "U ") || starts_with(line, "w "))
		return true;
	if (!scan_hex(&cursor, &entry.address) || !scan_blanks(&cursor) || !scan_word(&cursor, &type) ||
	    type.length != 1 || !scan_word(&cursor, &name))
		return fail("not `ADDRESS TYPE NAME`, as in /proc/kallsyms or a System.map");
	if (scan_word(&cursor, &module)) {
		if (module.length < 3 || module.start[0] != '[' || module.start[module.length - 1] != ']')
			return fail("expected `[module]` after the symbol's name");
		entry.module = module_named(copy, (struct span){ module.start + 1, module.length - 2 });
		if (!entry.module)
			return false;
	}
	entry.type = *type.start;
	copy->address_digits = (unsigned)hex_length(line);
	return vector_add(&copy->entries, entry) &&
	       (vector_last(&copy->entries)->name = allocated(strndup(name.start, name.length)));
}

static int compare_entries(const void *left, const void *right)
{
	const struct kallsyms_entry *a = left;
	const struct kallsyms_entry *b = right;

	ORDER_BY(a->address, b->address);
	ORDER_BY(a->position, b->position);
	return 0;
}

bool kallsyms_read(const char *path, struct kallsyms *copy)
{
	*copy = (struct kallsyms){ 0 };
	if (!read_text_file(path, add_line, copy))
		return false;
	if (!copy->entries.count)
		return fail("lists no symbols");
	vector_sort(&copy->entries, compare_entries);
	if (!vector_last(&copy->entries)->address)
		return fail("every address is zero, as an unprivileged user sees them; copy /proc/kallsyms as root");
	return true;
}

void kallsyms_deinit(struct kallsyms *copy)
{
	vector_each (entry, &copy->entries)
		free(entry->name);
	vector_free(&copy->entries);
	string_list_free(&copy->modules);
}

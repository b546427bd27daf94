#include "build-db/debug_files/debug_sections.h"

#include <stdatomic.h>

#include "build-db/arch/arch.h"
#include "build-db/elf/inflate.h"
#include "build-db/elf/relocate.h"
#include "common/threads.h"

/* Packed bytes that are worth a second thread. */
#define PARALLEL_INFLATE_SIZE (1U << 20)

static const char *const kind_names[DEBUG_KIND_COUNT] = {
	"debug_info",   "debug_str",      "debug_line",  "debug_abbrev",      "debug_line_str",
	"debug_ranges", "debug_rnglists", "debug_addr",  "debug_str_offsets", "debug_cu_index",
	"debug_loc",    "debug_loclists", "debug_types", "debug_tu_index",
};

static void use_copy(struct debug_section *section)
{
	section->bytes = (const uint8_t *)section->copy.items;
	section->size = section->copy.count;
}

static uint8_t *make_writable(struct debug_section *section)
{
	if (!section->copy.items) {
		put_bytes(&section->copy, section->bytes, section->size);
		use_copy(section);
	}
	return (uint8_t *)section->copy.items;
}

struct inflation {
	struct debug_sections *debug;
	atomic_uint next;
	char *errors[DEBUG_KIND_COUNT];
};

static void *inflate_sections(void *context)
{
	struct inflation *inflation = context;

	for (unsigned kind; (kind = inflation->next++) < DEBUG_KIND_COUNT;) {
		struct debug_section *section = &inflation->debug->sections[kind];

		if (!section->bytes || !is_compressed(&section->section))
			continue;
		if (!inflate_section(inflation->debug->file, &section->section, &section->copy))
			inflation->errors[kind] = must_copy(error_message());
		use_copy(section);
	}
	return NULL;
}

/* DEBUG_KIND_COUNT for any other section. A package's index has no suffix. */
static unsigned kind_of(const struct elf_file *file, const struct elf_section *section, const char *suffix)
{
	const char *name = section->name + strspn(section->name, ".z");
	unsigned kind = elf_section_bytes(file, section) ? 0 : DEBUG_KIND_COUNT;

	while (kind < DEBUG_KIND_COUNT && !(starts_with(name, kind_names[kind]) &&
					    equal(name + strlen(kind_names[kind]),
						  kind == DEBUG_CU_INDEX || kind == DEBUG_TU_INDEX ? "" : suffix)))
		kind++;
	return kind;
}

/* A section in a group holds a type unit. */
static void find_sections(const struct elf_file *file, const char *suffix, bool is_lean, struct debug_sections *debug)
{
	*debug = (struct debug_sections){ .file = file, .is_lean = is_lean };
	for (struct elf_section section = { 0 }; elf_next_section(file, &section);) {
		unsigned kind = kind_of(file, &section, suffix);

		if (kind < (is_lean ? FIRST_COLD_SECTION : DEBUG_KIND_COUNT) &&
		    !(section.header.sh_flags & SHF_GROUP) && !debug->sections[kind].bytes)
			debug->sections[kind] = (struct debug_section){ .section = section,
									.bytes = elf_section_bytes(file, &section),
									.size = section.header.sh_size };
	}
}

/* Any offset in the section is then that of a whole string. */
static void end_at_last_string(struct debug_section *section)
{
	const uint8_t *last = section->bytes ? memrchr(section->bytes, 0, section->size) : NULL;

	section->size = last ? (size_t)(last + 1 - section->bytes) : 0;
}

static bool inflate_all(struct debug_sections *debug, unsigned threads)
{
	struct inflation inflation = { .debug = debug };
	bool done = true;

	run_on_threads(debug->sections[DEBUG_INFO].size > PARALLEL_INFLATE_SIZE ? min_u64(threads, 3) : 1,
		       inflate_sections, &inflation);
	for (unsigned kind = 0; kind < DEBUG_KIND_COUNT; free(inflation.errors[kind++]))
		if (done && inflation.errors[kind])
			done = fail("section %s: %s", debug->sections[kind].section.name, inflation.errors[kind]);
	end_at_last_string(&debug->sections[DEBUG_STR]);
	end_at_last_string(&debug->sections[DEBUG_LINE_STR]);
	return done;
}

bool debug_sections_load(const struct elf_file *file, const struct read_request *request, struct debug_sections *debug)
{
	find_sections(file, "", request->is_lean, debug);
	return inflate_all(debug, request->threads);
}

static bool append_section(const struct elf_file *file, const struct elf_section *section, struct debug_section *whole)
{
	auto_text text inflated = { 0 };

	make_writable(whole);
	if (!is_compressed(section))
		put_bytes(&whole->copy, elf_section_bytes(file, section), section->header.sh_size);
	else if (inflate_section(file, section, &inflated))
		put_bytes(&whole->copy, inflated.items, inflated.count);
	else
		return fail_within("section %s", section->name);
	use_copy(whole);
	return is_within_expansion(file->size, whole->size) || fail("its units would unpack past the limit");
}

/* With type units, each unit has a section of its own, and all have one name. */
static bool append_namesakes(struct debug_sections *debug, enum debug_section_kind kind)
{
	struct debug_section *whole = &debug->sections[kind];

	for (struct elf_section section = whole->section; whole->bytes && elf_next_section(debug->file, &section);)
		if (kind_of(debug->file, &section, ".dwo") == kind && !append_section(debug->file, &section, whole))
			return false;
	return true;
}

bool debug_sections_load_split(const struct elf_file *file, bool is_lean, struct debug_sections *debug)
{
	find_sections(file, ".dwo", is_lean, debug);
	if (!debug->sections[DEBUG_INFO].bytes)
		return fail("it holds no split DWARF");
	return inflate_all(debug, 1) && append_namesakes(debug, DEBUG_INFO) && append_namesakes(debug, DEBUG_TYPES);
}

struct dwarf_file debug_sections_view(const struct debug_sections *debug)
{
	struct dwarf_file view = { .is_lean = debug->is_lean,
				   .has_thumb_bit = arch_of_elf(debug->file)->has_thumb_bit };

	for (unsigned kind = 0; kind < DEBUG_KIND_COUNT; kind++)
		view.sections[kind] = cursor_over(debug->sections[kind].bytes, debug->sections[kind].size,
						  elf_is_big_endian(debug->file));
	return view;
}

bool debug_sections_relocate(struct debug_sections *debug, const struct source *source)
{
	array_each (section, debug->sections) {
		if (!section->bytes || section->section.header.sh_flags & SHF_STRINGS)
			continue;
		make_writable(section);
		if (!relocate_section(source, &section->section, &section->copy))
			return fail_within("section %s", section->section.name);
	}
	return true;
}

void debug_sections_deinit(struct debug_sections *debug)
{
	array_each (section, debug->sections)
		text_free(&section->copy);
}

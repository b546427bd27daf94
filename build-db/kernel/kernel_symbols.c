#include "build-db/kernel/kernel_symbols.h"

#include "build-db/model/intervals.h"
#include "common/scan.h"

#define BANNER_START "Linux version "
#define LONGEST_EXPORT 512
#define FEWEST_EXPORTS 64

uint64_t kernel_symbol_address(const kernel_symbols *symbols, const char *name)
{
	vector_each (symbol, symbols)
		if (equal(symbol->name, name))
			return symbol->address;
	return 0;
}

/* From Linux 6.1 a draft of the banner, without a build number, is linked in too. */
static void add_banner(const struct memory_span *span, struct object *object, kernel_symbols *symbols)
{
	for (uint64_t at = 0; (at = span_find(span, at, BANNER_START, strlen(BANNER_START))) < span_size(span); at++) {
		const char *start = (const char *)span->bytes.next + at;
		auto_free char *banner =
			must_copy_part(start, strnlen(start, min_u64(span_size(span) - at, LONGEST_BANNER)));
		const char *number = strstr(banner, ") #");

		if (number && is_digit(number[strlen(") #")]) && is_digit(banner[strlen(BANNER_START)])) {
			vector_push(symbols, (struct kernel_symbol){ span->address + at, strlen(banner) + 1,
								     object_string(object, "linux_banner"), 'R' });
			return;
		}
	}
}

/* An entry of `__ksymtab` leads to the symbol and to its name. NULL if the bytes at `at` are no such entry. */
static const char *exported_name(const struct memory_span *span, uint64_t at)
{
	uint64_t offset = span_relative_address(span, at + 4) - span->address;

	/* The names lie after the table. */
	if (offset <= at + 8 || offset >= span_size(span))
		return NULL;

	const char *name = (const char *)span->bytes.next + offset;
	size_t room = min_u64(span_size(span) - offset, LONGEST_EXPORT);
	size_t length = 0;

	while (length < room && is_word_character(name[length]))
		length++;
	return length && length < room && !name[length] ? name : NULL;
}

/*
 * Nothing says how large an exported variable is, or what follows it, so it is given only its first byte. From Linux
 * 5.4 an entry has a third field, for a namespace.
 */
static void add_exports(const struct memory_span *span, uint64_t stride, struct object *object, kernel_symbols *symbols)
{
	uint64_t code_end = kernel_symbol_address(symbols, "_etext");
	uint64_t init_start = kernel_symbol_address(symbols, "_sinittext");
	uint64_t init_end = kernel_symbol_address(symbols, "_einittext");

	for (uint64_t at = align_up(code_end - min_u64(code_end, span->address), 4); at < span_size(span); at += 4) {
		uint64_t end = at;
		const char *previous = "";

		/* The table is sorted by name, which no other table of such pairs is for long. */
		for (const char *name; (name = exported_name(span, end)) && strcmp(previous, name) < 0; end += stride)
			previous = name;
		if (end - at < FEWEST_EXPORTS * stride)
			continue;
		for (; at < end; at += stride) {
			uint64_t address = span_relative_address(span, at);

			if (address >= code_end && (address < init_start || address >= init_end))
				vector_push(symbols,
					    (struct kernel_symbol){
						    address, 1, object_string(object, exported_name(span, at)), 'D' });
		}
		at -= 4;
	}
}

bool find_kernel_symbols(const struct kernel_memory *memory, struct object *object, kernel_symbols *symbols)
{
	if (!read_kallsyms_tables(memory, object, symbols))
		return false;
	if (kernel_symbol_address(symbols, "linux_banner"))
		return true;
	vector_each (span, &memory->spans) {
		if (!kernel_symbol_address(symbols, "linux_banner"))
			add_banner(span, object, symbols);
		add_exports(span, 12, object, symbols);
		add_exports(span, 8, object, symbols);
	}
	vector_sort_by_key(symbols);
	return true;
}

/* The type is `nm`'s, which takes a variable for code if its section has any. */
static uint32_t flags_of(char type, const struct section *section)
{
	return (strchr("tTwW", type) && section->flags & SECTION_EXECUTABLE ? SYMBOL_FUNCTION : 0) |
	       (type >= 'A' && type <= 'Z' ? SYMBOL_GLOBAL : 0) | (strchr("wWvV", type) ? SYMBOL_WEAK : 0);
}

/* A symbol between sections, such as `_etext`, belongs to the one before. The rank keeps the kernel's first alias. */
void add_kernel_symbols(const kernel_symbols *symbols, struct object *object)
{
	interval_list sections = { 0 };

	for (uint32_t number = 1; number <= object->sections.count; number++) {
		const struct section *section = object_section(object, number);

		vector_push(&sections, (struct interval){ section->address, section->address + section->size, number });
	}
	flatten_intervals(&sections);
	vector_each (symbol, symbols) {
		size_t count = vector_count_up_to(&sections, symbol->address);
		uint32_t number = count ? sections.items[count - 1].value : 0;
		const struct section *section = number ? object_section(object, number) : NULL;

		if (!section ||
		    (section->key != section->address && symbol->address - section->address > section->size))
			continue;
		vector_push(&object->symbols,
			    (struct symbol){ .key = section->key + (symbol->address - section->address),
					     .size = symbol->size,
					     .name = symbol->name,
					     .section = number,
					     .flags = flags_of(symbol->type, section),
					     .rank = symbol > symbols->items && symbol[-1].address == symbol->address,
					     .origin = ORIGIN_KALLSYMS });
	}
	vector_free(&sections);
	object->kind = KIND_KERNEL;
	object->strings[OBJECT_NOTE] = object_string(object, KALLSYMS_NOTE);
}

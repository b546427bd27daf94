#include "build-db/kernel/flat_image.h"

#include "build-db/kernel/kernel_types.h"
#include "build-db/unwind/orc.h"
#include "common/hash.h"
#include "common/version.h"

/* The notes of an ELF file inside the kernel, such as the vDSO, lie this close to its header. */
#define EMBEDDED_NOTES_REACH (16U << 10)
#define MAX_NOTES_TRIED 64

/* Documentation/arch/arm64/booting.rst */
enum {
	IMAGE_TEXT_OFFSET = 8,
	IMAGE_SIZE = 16,
	IMAGE_FLAGS = 24,
	IMAGE_IS_BIG_ENDIAN = 1
};
/* An arm64 kernel is linked at a multiple of this, plus its text offset, whatever its version and address width. */
#define IMAGE_ALIGNMENT (128ULL << 20)

static void add_section(struct object *object, const char *name, uint64_t start, uint64_t end, uint32_t flags)
{
	if (start < end)
		vector_push(&object->sections, (struct section){ .name = object_string(object, name),
								 .address = start,
								 .size = end - start,
								 .flags = SECTION_INVENTED | flags });
}

/* x86-64 linked its per-CPU variables at 0 before Linux 6.15. Elsewhere they lie among the data. */
static void add_data_sections(const kernel_symbols *symbols, uint64_t start, struct object *object)
{
	uint64_t end = vector_last(symbols)->address + vector_last(symbols)->size;
	uint64_t per_cpu = kernel_symbol_address(symbols, "__per_cpu_start");
	uint64_t per_cpu_end = kernel_symbol_address(symbols, "__per_cpu_end");

	vector_each (symbol, symbols)
		if (symbol->type == TYPE_PER_CPU) {
			per_cpu = per_cpu_end ? per_cpu : symbol->address;
			per_cpu_end = max_u64(per_cpu_end, symbol->address + symbol->size);
		}
	if (per_cpu >= start && per_cpu_end > per_cpu) {
		add_section(object, ".init.data", start, per_cpu, 0);
		add_section(object, ".data..percpu", per_cpu, per_cpu_end, 0);
		add_section(object, ".data", per_cpu_end, end, 0);
	} else {
		add_section(object, ".data", start, end, 0);
		add_section(object, ".data..percpu", 0, per_cpu_end < object->sections.items->address ? per_cpu_end : 0,
			    SECTION_NO_ADDRESS);
	}
}

/* The symbols that bound the code are there even without KALLSYMS_ALL. */
static bool invent_sections(const kernel_symbols *symbols, struct object *object)
{
	uint64_t code = kernel_symbol_address(symbols, "_stext");
	uint64_t code_end = kernel_symbol_address(symbols, "_etext");
	uint64_t init = kernel_symbol_address(symbols, "_sinittext") ?: code_end;
	uint64_t init_end = kernel_symbol_address(symbols, "_einittext") ?: init;

	if (!code || code >= code_end || code_end > init || init > init_end)
		return fail("its kallsyms tables do not say where its code lies");
	add_section(object, ".head.text", kernel_symbol_address(symbols, "_text") ?: code, code, SECTION_EXECUTABLE);
	add_section(object, ".text", code, code_end, SECTION_EXECUTABLE);
	add_section(object, ".rodata", code_end, init, 0);
	add_section(object, ".init.text", init, init_end, SECTION_EXECUTABLE);
	add_data_sections(symbols, init_end, object);
	return assign_section_keys(object);
}

static bool is_in_embedded_file(const struct memory_span *span, uint64_t at)
{
	uint64_t reach = min_u64(at, EMBEDDED_NOTES_REACH);

	return memmem(span->bytes.next + at - reach, reach, ELFMAG, SELFMAG);
}

/* `notes` is where the kernel's own start, or 0 if kallsyms does not say. */
static bool find_build_id(const struct memory_span *span, uint64_t notes, char id[MAX_ID_LENGTH + 1])
{
	uint8_t type_and_name[8] = { [4] = 'G', 'N', 'U' };
	uint64_t at = max_u64(notes > span->address ? notes - span->address : 0, 8);

	store_integer(type_and_name, 4, span->bytes.is_big_endian, NT_GNU_BUILD_ID);
	for (unsigned tried = 0;
	     tried < MAX_NOTES_TRIED && (at = span_find(span, at, type_and_name, 8)) < span_size(span); tried++, at++) {
		uint64_t size = span_integer(span, at - 4, 4);

		if (span_integer(span, at - 8, 4) == sizeof(ELF_NOTE_GNU) && size && size <= MAX_BUILD_ID_SIZE &&
		    size <= span_size(span) - at - 8 && (notes || !is_in_embedded_file(span, at))) {
			bytes_to_hex(span->bytes.next + at + 8, size, id);
			return true;
		}
	}
	return false;
}

static void identify(const struct kernel_memory *memory, const kernel_symbols *symbols, struct object *object)
{
	uint64_t notes = kernel_symbol_address(symbols, "__start_notes");
	char id[MAX_ID_LENGTH + 1];

	vector_each (span, &memory->spans)
		if (!object->strings[OBJECT_ID] && (!notes || notes - span->address < span_size(span)) &&
		    find_build_id(span, notes, id))
			object->strings[OBJECT_ID] = object_string(object, id);
	if (object->strings[OBJECT_ID]) {
		object->flags |= OBJECT_HAS_BUILD_ID;
		return;
	}
	hash_to_id(memory->spans.items->bytes.next, span_size(memory->spans.items), id);
	object->strings[OBJECT_ID] = object_string(object, id);
}

static void read_banner(const struct kernel_memory *memory, uint64_t address, struct object *object)
{
	struct cursor bytes = kernel_bytes_at(memory, address);
	struct cursor part = cursor_part(&bytes, min_u64(cursor_left(&bytes), LONGEST_BANNER));
	const char *banner = cursor_string(&part);

	if (*banner)
		vector_push(&object->facts,
			    (struct fact){ .kind = FACT_BANNER,
					   .key = address,
					   .text = string_pool_add(object->pool, banner, strcspn(banner, "\n")) });
}

/* Overrun unless the memory holds all of it. */
static struct cursor table_between(const struct kernel_memory *memory, const kernel_symbols *symbols, const char *start,
				   const char *end)
{
	struct cursor bytes = kernel_bytes_at(memory, kernel_symbol_address(symbols, start));

	return cursor_part(&bytes, kernel_symbol_address(symbols, end) - kernel_symbol_address(symbols, start));
}

static bool read_flat_orc(const struct kernel_memory *memory, const kernel_symbols *symbols, struct object *object)
{
	uint64_t address = kernel_symbol_address(symbols, "__start_orc_unwind_ip");

	if (!address || memory->architecture->id != ARCH_X86_64)
		return true;

	struct cursor addresses = table_between(memory, symbols, "__start_orc_unwind_ip", "__stop_orc_unwind_ip");
	struct cursor entries = table_between(memory, symbols, "__start_orc_unwind", "__stop_orc_unwind");

	return !has_zeroed_range(addresses) && !has_zeroed_range(entries) &&
	       read_loaded_orc(addresses, address, entries, &object->unwind);
}

bool read_flat_kernel(const struct kernel_memory *memory, bool is_lean, struct object *object,
		      struct shortfall *shortfall)
{
	kernel_symbols symbols = { 0 };
	btf_variables variables = { 0 };
	bool is_read = find_kernel_symbols(memory, object, &symbols);

	object->revision = INDEXER_REVISION;
	object->strings[OBJECT_ARCH] = object_string(object, memory->architecture->name);
	object->flags |= memory->architecture->address_size == 8 ? OBJECT_IS_64_BIT : 0;
	if (is_read && !is_lean && !read_kernel_types(memory, &symbols, object, &variables))
		shortfall->reason = object_string(object, error_message());
	is_read = is_read && invent_sections(&symbols, object);
	if (is_read) {
		identify(memory, &symbols, object);
		add_kernel_symbols(&symbols, object);
		read_banner(memory, kernel_symbol_address(&symbols, "linux_banner"), object);
		if (!read_flat_orc(memory, &symbols, object))
			shortfall->reason = object_string(object, "its ORC tables are missing or damaged");
	}
	store_kernel_variables(&variables, object);
	vector_free(&symbols);
	return is_read;
}

/* Nearly all words that could point into a kernel do point into this one, be they in its data or its relocations. */
static uint64_t vote_for_link_address(const struct memory_span *image, uint64_t size)
{
	uint64_t leader = 0;
	uint64_t lead = 0;

	for (uint64_t at = 0; at < span_size(image); at += 8) {
		uint64_t word = span_integer(image, at, 8);

		if (word >> 52 != 0xfff || word % IMAGE_ALIGNMENT >= size || !(word % IMAGE_ALIGNMENT))
			continue;
		leader = lead ? leader : word / IMAGE_ALIGNMENT;
		lead += word / IMAGE_ALIGNMENT == leader ? 1 : UINT64_MAX;
	}
	return leader * IMAGE_ALIGNMENT;
}

bool read_arm64_image(struct cursor image, bool is_lean, struct object *object, struct shortfall *shortfall)
{
	struct memory_span span = { .bytes = image };
	struct kernel_memory memory = { &architectures[ARCH_AARCH64], .spans = { &span, 1 } };
	uint64_t text_offset = span_integer(&span, IMAGE_TEXT_OFFSET, 8);
	uint64_t size = span_integer(&span, IMAGE_SIZE, 8);

	span.bytes.is_big_endian = span_integer(&span, IMAGE_FLAGS, 8) & IMAGE_IS_BIG_ENDIAN;
	span.address = vote_for_link_address(&span, text_offset + size) + text_offset;
	return read_flat_kernel(&memory, is_lean, object, shortfall);
}

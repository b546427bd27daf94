#include "build-db/kernel/snapshot.h"

#include <fcntl.h>

#include "build-db/arch/arch.h"
#include "build-db/kernel/flat_image.h"
#include "build-db/types/btf.h"
#include "build-db/unwind/orc.h"
#include "build-db/walk/payload.h"
#include "common/hash.h"
#include "common/version.h"
#include "schema/snapshot.h"

#define MAX_SPANS 4096
#define MAX_SECTIONS 64
#define MODULE_NOTE "its names are from the dump; add its .ko or debug package for lines"

struct part {
	struct snapshot_part header;
	struct cursor bytes;
};

struct snapshot {
	struct object *object;
	struct kernel_memory memory;
	bool is_big_endian;
	struct part latest[PART_KIND_COUNT];
};

static void snapshot_deinit(struct snapshot *snapshot)
{
	vector_free(&snapshot->memory.spans);
}

static const char *text_of(struct object *object, struct part part)
{
	return object_string(object, cursor_string(&part.bytes));
}

static bool add_section(struct object *object, struct part part)
{
	struct section section = { .key = part.header.address,
				   .size = part.header.value,
				   .name = text_of(object, part) };
	uint64_t first_key = object->sections.count ? section_end(vector_last(&object->sections)) + 1 : 1;

	if (!section.name || section.key < first_key || (section.key | section.size) > INT32_MAX ||
	    object->sections.count == MAX_SECTIONS)
		return false;
	section.flags =
		SECTION_NO_ADDRESS | SECTION_INVENTED | (ends_with(section.name, ".text") ? SECTION_EXECUTABLE : 0);
	vector_push(&object->sections, section);
	return true;
}

static void add_symbol(struct snapshot *snapshot, struct part part)
{
	struct object *object = snapshot->object;
	const char *name = text_of(object, part);
	uint32_t number = (uint32_t)vector_count_up_to(&object->sections, part.header.address);

	if (!name || !number || !section_holds(object_section(object, number), part.header.address) ||
	    starts_with(name, ".L") || arch_is_mapping_symbol(arch_named(snapshot->memory.architecture->name), name))
		return;
	vector_push(&object->symbols,
		    (struct symbol){
			    .key = part.header.address,
			    .size = part.header.value,
			    .name = name,
			    .section = number,
			    .flags = object_section(object, number)->flags & SECTION_EXECUTABLE ? SYMBOL_FUNCTION : 0,
			    .rank = (uint32_t)object->symbols.count,
			    .origin = ORIGIN_KALLSYMS });
}

static bool take_part(struct snapshot *snapshot, struct part part)
{
	struct kernel_memory *memory = &snapshot->memory;

	if (part.header.kind >= PART_KIND_COUNT || part.bytes.has_overrun)
		return false;
	part.bytes.is_big_endian = snapshot->is_big_endian;
	snapshot->latest[part.header.kind] = part;
	if (part.header.kind == PART_ARCHITECTURE) {
		memory->architecture = architecture_named(cursor_string(&part.bytes));
		memory->slide = part.header.address;
		snapshot->is_big_endian = part.header.value;
	}
	if (!memory->architecture)
		return false;
	if (part.header.kind == PART_MEMORY && memory->spans.count < MAX_SPANS)
		vector_push(&memory->spans, (struct memory_span){ part.header.address, part.bytes });
	if (part.header.kind == PART_SYMBOL)
		add_symbol(snapshot, part);
	return part.header.kind != PART_SECTION || add_section(snapshot->object, part);
}

static bool describe_module(const struct snapshot *snapshot, struct cursor whole, struct shortfall *shortfall)
{
	const struct part *parts = snapshot->latest;
	struct object *object = snapshot->object;
	char id[HASH_ID_LENGTH + 1];

	hash_to_id(whole.next, cursor_left(&whole), id);
	object->kind = KIND_MODULE;
	object->revision = INDEXER_REVISION;
	object->flags = (object->strings[OBJECT_ID] ? OBJECT_HAS_BUILD_ID : 0) |
			(snapshot->memory.architecture->address_size == 8 ? OBJECT_IS_64_BIT : 0);
	object->name_rank = NAMED_BY_CONTENT;
	object->strings[OBJECT_ID] = object->strings[OBJECT_ID] ?: object_string(object, id);
	object->strings[OBJECT_NAME] = text_of(object, parts[PART_MODULE]);
	object->strings[OBJECT_ARCH] = object_string(object, snapshot->memory.architecture->name);
	object->strings[OBJECT_RELEASE] = text_of(object, parts[PART_RELEASE]);
	object->strings[OBJECT_NOTE] = object_string(object, MODULE_NOTE);
	/* A module without functions has no entries that would show their format. */
	read_loaded_orc(parts[PART_ORC_ADDRESSES].bytes, parts[PART_ORC_ADDRESSES].header.address,
			parts[PART_ORC_ENTRIES].bytes, &object->unwind);
	if (cursor_left(&parts[PART_BTF].bytes) &&
	    !read_btf(parts[PART_BTF].bytes, parts[PART_KERNEL_BTF].bytes, object, NULL))
		shortfall->reason = object_string(object, error_message());
	return (object->strings[OBJECT_NAME] && object->sections.count) || fail("it has no name, or no memory");
}

bool read_snapshot(struct cursor bytes, struct object *object, struct shortfall *shortfall)
{
	CLEANUP(snapshot_deinit) struct snapshot snapshot = { object };
	struct cursor rest = cursor_at(bytes, strlen(SNAPSHOT_MAGIC));
	struct part part;

	do {
		const uint8_t *header = cursor_bytes(&rest, sizeof(part.header));

		if (!header)
			return fail("cut short");
		memcpy(&part.header, header, sizeof(part.header));
		part.bytes = cursor_part(&rest, part.header.size);
		if (!take_part(&snapshot, part))
			return fail("damaged or cut short");
	} while (cursor_left(&rest));
	object->strings[OBJECT_ID] = text_of(object, snapshot.latest[PART_BUILD_ID]);
	if (snapshot.latest[PART_MODULE].header.size)
		return describe_module(&snapshot, bytes, shortfall);
	return object->sections.count ? fail("damaged") : read_flat_kernel(&snapshot.memory, false, object, shortfall);
}

bool is_snapshot_file(const char *path)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[sizeof(SNAPSHOT_MAGIC)] = "";

	return pread(descriptor, magic, strlen(SNAPSHOT_MAGIC), 0) > 0 && equal(magic, SNAPSHOT_MAGIC);
}

bool read_snapshot_file(const char *path, struct object *object, struct shortfall *shortfall)
{
	auto_text text bytes = { 0 };

	return read_kernel_file(path, &bytes) &&
	       read_snapshot(cursor_over(bytes.items, bytes.count, false), object, shortfall);
}

/* A loaded module keeps its symbols and its ORC tables. Its snapshot has no runtime address, so all boots share it. */
#include <elf.h>

#include "common/hash.h"
#include "query/vmcore/snapshot.h"

#define MAX_SYMBOLS (1U << 20)
#define MAX_ORC_ENTRIES (1U << 22)
#define MAX_MODULE_SIZE (1U << 30)
#define MAX_BTF_SIZE (64U << 20)
#define LONGEST_SYMBOL 512
#define ORC_ENTRY_SIZE 6

/* The code or the data of a region. The sizes of the file's own sections are lost. */
struct piece {
	uint64_t start, size, key;
};

struct module_copy {
	const struct kernel *kernel;
	const struct kernel_module *module;
	VECTOR(struct piece) pieces;
	text snapshot;
};

static void module_copy_deinit(struct module_copy *copy)
{
	vector_free(&copy->pieces);
	text_free(&copy->snapshot);
}

static bool add_piece(struct module_copy *copy, const char *name, uint64_t start, uint64_t size)
{
	const struct piece *last = copy->pieces.count ? vector_last(&copy->pieces) : NULL;
	struct piece piece = { start, size, (last ? last->key + last->size : 0) + SMALLEST_PAGE };

	if (size > MAX_MODULE_SIZE || piece.key + size > MAX_MODULE_SIZE)
		return fail("its size is corrupt");
	if (size) {
		vector_push(&copy->pieces, piece);
		put_text_part(&copy->snapshot, (struct snapshot_part){ PART_SECTION, piece.key, size }, name);
	}
	return true;
}

/* 0 for an address outside the module, as in its init code once that is freed. A piece's end counts as its own. */
static uint64_t key_of(const struct module_copy *copy, uint64_t address)
{
	uint64_t key = 0;

	vector_each (piece, &copy->pieces)
		if (address - piece->start < piece->size || (!key && address - piece->start == piece->size))
			key = piece->key + (address - piece->start);
	return key;
}

static bool copy_symbols(struct module_copy *copy)
{
	const struct kernel *kernel = copy->kernel;
	unsigned word = word_size(kernel->memory);
	uint64_t value_at = word == 8 ? offsetof(Elf64_Sym, st_value) : offsetof(Elf32_Sym, st_value);
	uint64_t entry_size = word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	uint64_t table;
	uint64_t entry;
	uint64_t strings;
	uint64_t count;

	if (!read_field(kernel, copy->module->address, "module.kallsyms", &table) ||
	    !read_field(kernel, table, "mod_kallsyms.symtab", &entry) ||
	    !read_field(kernel, table, "mod_kallsyms.strtab", &strings) ||
	    !read_field(kernel, table, "mod_kallsyms.num_symtab", &count))
		return false;
	if (count > MAX_SYMBOLS)
		return fail("its count of symbols is corrupt");
	for (; count; count--, entry += entry_size) {
		struct snapshot_part part = { PART_SYMBOL };
		char name[LONGEST_SYMBOL + 1];
		uint64_t name_offset;
		uint64_t address;

		if (!memory_integer(kernel->memory, entry, 4, &name_offset) ||
		    !memory_word(kernel->memory, entry + value_at, &address) ||
		    !memory_word(kernel->memory, entry + value_at + word, &part.value) ||
		    !memory_string(kernel->memory, strings + name_offset, name, sizeof(name)))
			return false;
		if ((part.address = key_of(copy, address)))
			put_text_part(&copy->snapshot, part, name);
		if (copy->snapshot.count > MAX_KERNEL_SIZE / 4)
			return fail("its symbols are larger than the limit");
	}
	return true;
}

static bool copy_orc(struct module_copy *copy)
{
	const struct kernel *kernel = copy->kernel;
	auto_text text addresses = { 0 };
	auto_text text entries = { 0 };
	uint64_t count;
	uint64_t place;
	uint64_t entry;

	if (!kernel_has(kernel, "module.arch.orc_unwind"))
		return true;
	if (!read_field(kernel, copy->module->address, "module.arch.num_orcs", &count) ||
	    !read_field(kernel, copy->module->address, "module.arch.orc_unwind_ip", &place) ||
	    !read_field(kernel, copy->module->address, "module.arch.orc_unwind", &entry))
		return false;
	if (count > MAX_ORC_ENTRIES)
		return fail("its count of ORC entries is corrupt");
	for (; count; count--, place += 4, entry += ORC_ENTRY_SIZE) {
		uint64_t distance;

		if (!memory_integer(kernel->memory, place, 4, &distance) ||
		    !memory_read(kernel->memory, entry, text_room(&entries, ORC_ENTRY_SIZE), ORC_ENTRY_SIZE))
			return false;

		uint64_t key = key_of(copy, place + sign_extend(distance, 32));

		if (!key)
			continue;
		store_integer((uint8_t *)text_room(&addresses, 4), 4, false, key - addresses.count);
		addresses.count += 4;
		entries.count += ORC_ENTRY_SIZE;
	}
	put_part(&copy->snapshot, (struct snapshot_part){ PART_ORC_ADDRESSES, .size = addresses.count },
		 addresses.items);
	put_part(&copy->snapshot, (struct snapshot_part){ PART_ORC_ENTRIES, .size = entries.count }, entries.items);
	return true;
}

/* `btf` is a struct btf. */
static bool copy_btf(struct module_copy *copy, enum snapshot_part_kind kind, uint64_t btf)
{
	struct snapshot_part part = { kind };
	auto_text text bytes = { 0 };
	uint64_t data;

	if (!read_field(copy->kernel, btf, "btf.data", &data) ||
	    !read_field(copy->kernel, btf, "btf.data_size", &part.size) || part.size > MAX_BTF_SIZE ||
	    !memory_read(copy->kernel->memory, data, text_room(&bytes, part.size), part.size))
		return false;
	put_part(&copy->snapshot, part, bytes.items);
	return true;
}

/*
 * A module's BTF is in the heap, so a filtered dump may lack it. That costs only its types.
 * Returns the kernel's struct btf, which it continues, or 0.
 */
static uint64_t copy_types(struct module_copy *copy)
{
	const struct kernel *kernel = copy->kernel;
	auto_vector address_list entries = { 0 };
	uint64_t head;
	uint64_t module;
	uint64_t btf;
	uint64_t base;

	if (kernel_symbol(kernel, "btf_modules", &head))
		read_list(kernel, head, "btf_module.list", MAX_MODULES, &entries);
	vector_each (entry, &entries) {
		if (!read_field(kernel, *entry, "btf_module.module", &module) || module != copy->module->address)
			continue;
		bool is_copied = read_field(kernel, *entry, "btf_module.btf", &btf) &&
				 read_field(kernel, btf, "btf.base_btf", &base) && copy_btf(copy, PART_BTF, btf);

		return is_copied ? base : 0;
	}
	return 0;
}

/* One note has them all, since a search by name reads every module. */
static void note_module(struct vmcore *vmcore, const struct image *image)
{
	static const char start[] = "modules that are not indexed were read from the dump, and have no lines; `symdb "
				    "add` their debug package or .ko for them: ";
	string_list *notes = &vmcore->dump.notes;
	const char *remark = image_is_refused(image) ? " (another build is indexed)" : "";

	vector_each (note, notes)
		if (starts_with(*note, start)) {
			auto_free char *earlier = *note;

			*note = must_format("%s, %s%s", earlier, image->name, remark);
			return;
		}
	vector_push(notes, must_format("%s%s%s", start, image->name, remark));
}

bool place_module_from_dump(struct vmcore *vmcore, struct image *image, const struct kernel_module *module)
{
	CLEANUP(module_copy_deinit) struct module_copy copy = { &vmcore->kernel, module };

	begin_snapshot(vmcore, 0, image->build_id, &copy.snapshot);
	put_text_part(&copy.snapshot, (struct snapshot_part){ PART_MODULE }, module->name);
	put_text_part(&copy.snapshot, (struct snapshot_part){ PART_RELEASE }, vmcore->dump.space->kernel->name);
	vector_each (region, &module->regions)
		if (!add_piece(&copy, region->is_init ? ".init.text" : ".text", region->start, region->code_size) ||
		    !add_piece(&copy, region->is_init ? ".init.data" : ".data", region->start + region->code_size,
			       region->size - region->code_size))
			return false;
	if (!copy_symbols(&copy) || !copy_orc(&copy))
		return false;

	uint64_t base = vmcore->dump.space->scope->targets->services.needs_module_types ? copy_types(&copy) : 0;
	uint64_t key = hash_bytes(copy.snapshot.items, copy.snapshot.count,
				  hash_string(index_text(vmcore->kernel.index, OBJECT_ID)));
	struct target *build = open_snapshot(vmcore, "module", key, &(text){ 0 });

	/* The kernel's BTF is a hundred times the rest, and its build ID stands for it in the key. */
	if (!build && base)
		copy_btf(&copy, PART_KERNEL_BTF, base);
	build = build ?: open_snapshot(vmcore, "module", key, &copy.snapshot);
	if (!build)
		return false;
	note_module(vmcore, image);
	choose_snapshot(image, build);
	for (uint32_t number = 1; number <= copy.pieces.count; number++)
		if (!image_place_section(image, build, number, copy.pieces.items[number - 1].start))
			return false;
	return true;
}

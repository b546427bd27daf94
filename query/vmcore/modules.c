#include "query/vmcore/modules.h"

#include <elf.h>

#define MAX_SECTION_NAME_LENGTH 255
#define MAX_MODULE_REGIONS 16
#define MAX_SEARCHED_SIZE (128U << 20)

/* The places in `module.mem`, from Linux 6.4, that hold code. The init data follow their code. */
enum {
	MOD_TEXT = 0,
	MOD_INIT_TEXT = 4
};

/* `fields` are its start, its size and the size of its code, or NULL if it has none. */
static bool add_region(const struct kernel *kernel, uint64_t base, const char *const *fields, bool is_init,
		       struct kernel_module *module)
{
	struct module_region region = { .is_init = is_init };

	if (!read_field(kernel, base, fields[0], &region.start) || !read_field(kernel, base, fields[1], &region.size) ||
	    (fields[2] && kernel_has(kernel, fields[2]) && !read_field(kernel, base, fields[2], &region.code_size)))
		return false;
	region.code_size = min_u64(region.code_size, region.size);
	if (region.start && region.size)
		vector_push(&module->regions, region);
	return true;
}

bool read_module_regions(const struct kernel *kernel, struct kernel_module *module)
{
	static const char *const layouts[] = { "module.core_layout", "module.init_layout", "module.data_layout" };
	uint64_t stride = size_of_field(kernel, "module_memory");
	uint64_t count = stride ? size_of_field(kernel, "module.mem") / stride : 0;
	uint64_t address = module->address;

	if (kernel_has(kernel, "module.module_core"))
		return add_region(kernel, address,
				  ANY_OF("module.module_core", "module.core_size", "module.core_text_size"), false,
				  module) &&
		       add_region(kernel, address,
				  ANY_OF("module.module_init", "module.init_size", "module.init_text_size"), true,
				  module);
	array_each (layout, layouts)
		if (kernel_has(kernel, *layout) &&
		    !add_region(kernel, address + offset_of_field(kernel, *layout),
				ANY_OF("module_layout.base", "module_layout.size", "module_layout.text_size"),
				equal(*layout, "module.init_layout"), module))
			return false;
	for (uint64_t i = 0; i < min_u64(count, MAX_MODULE_REGIONS); i++)
		if (!add_region(kernel, address + offset_of_field(kernel, "module.mem") + i * stride,
				ANY_OF("module_memory.base", "module_memory.size",
				       i == MOD_TEXT || i == MOD_INIT_TEXT ? "module_memory.size" : NULL),
				i >= MOD_INIT_TEXT, module))
			return false;
	return kernel_has(kernel, "module.core_layout") || require_field(kernel, "module.mem");
}

bool module_holds(const struct kernel_module *module, uint64_t address)
{
	vector_each (region, &module->regions)
		if (address - region->start < region->size)
			return true;
	return false;
}

/* How the entries behind /sys/module/NAME/sections are laid out. */
struct section_entry {
	const char *whole, *name, *address;
};

static struct section_entry section_entry_of(const struct kernel *kernel)
{
	if (!kernel_has(kernel, "module_sect_attr"))
		return (struct section_entry){ "bin_attribute", "bin_attribute.attr.name", "bin_attribute.private" };
	return (struct section_entry){ "module_sect_attr",
				       kernel_has(kernel, "module_sect_attr.name") ? "module_sect_attr.name"
										   : "module_sect_attr.battr.attr.name",
				       "module_sect_attr.address" };
}

/* Linux 6.14 dropped the count. The array of pointers to the entries, which ends with NULL, still gives it. */
static bool count_sections(const struct kernel *kernel, uint64_t table, uint64_t limit, uint64_t *count)
{
	uint64_t pointers;
	uint64_t pointer;

	if (kernel_has(kernel, "module_sect_attrs.nsections"))
		return read_field(kernel, table, "module_sect_attrs.nsections", count);
	if (!read_field(kernel, table, "module_sect_attrs.grp.bin_attrs", &pointers))
		return false;
	for (*count = 0; *count <= limit; ++*count) {
		if (!memory_word(kernel->memory, pointers + *count * word_size(kernel->memory), &pointer))
			return false;
		if (!pointer)
			break;
	}
	return true;
}

/* `*room` is how many sections all the remaining modules may have together. */
static bool read_sections(const struct kernel *kernel, uint64_t address, uint64_t *room, struct kernel_module *module)
{
	struct section_entry fields = section_entry_of(kernel);
	uint64_t limit = min_u64(*room, MAX_MODULE_SECTIONS);
	uint64_t table;
	uint64_t count;

	if (!read_field(kernel, address, "module.sect_attrs", &table) ||
	    !require_field(kernel, "module_sect_attrs.attrs"))
		return false;
	if (!table)
		return fail("the kernel has not recorded its sections");
	if (!count_sections(kernel, table, limit, &count))
		return false;
	*room -= min_u64(count, limit);
	if (count > limit)
		return fail("its table of sections is corrupt");
	for (uint64_t i = 0; i < count; i++) {
		uint64_t entry = table + offset_of_field(kernel, "module_sect_attrs.attrs") +
				 i * size_of_field(kernel, fields.whole);
		char name[MAX_SECTION_NAME_LENGTH + 1];
		uint64_t name_address;
		uint64_t start;

		if (!read_field(kernel, entry, fields.address, &start))
			return false;
		/* The kernel goes on listing init sections after it has given their memory to another module. */
		if (!module_holds(module, start))
			continue;
		if (!read_field(kernel, entry, fields.name, &name_address) ||
		    !memory_string(kernel->memory, name_address, name, sizeof(name)))
			return false;
		vector_push(&module->sections, (struct module_section){ start, must_copy(name) });
	}
	return true;
}

/* Every kernel loads the note with the module. `module.build_id` exists only with an option of Linux 5.14. */
static bool read_build_id(const struct machine *memory, struct kernel_module *module)
{
	uint8_t bytes[MAX_BUILD_ID_SIZE];
	size_t header_size = sizeof(Elf32_Nhdr) + sizeof(ELF_NOTE_GNU);

	vector_each (section, &module->sections) {
		if (!equal(section->name, ".note.gnu.build-id"))
			continue;
		if (!memory_read(memory, section->address, bytes, header_size))
			return false;

		struct cursor header = cursor_at(memory_cursor(memory, bytes, header_size), 4);
		uint64_t size = cursor_unsigned(&header, 4);

		if (cursor_unsigned(&header, 4) != NT_GNU_BUILD_ID || !size || size > sizeof(bytes))
			return fail("its build ID is corrupt");
		if (!memory_read(memory, section->address + header_size, bytes, size))
			return false;
		bytes_to_hex(bytes, size, module->build_id);
	}
	return true;
}

bool module_has_note(const struct kernel_module *module, const char *build_id)
{
	/* A note may lie across two pages, so each page is searched with the end of the one before. */
	enum {
		OVERLAP = sizeof(ELF_NOTE_GNU) + MAX_BUILD_ID_SIZE
	};
	uint8_t bytes[OVERLAP + SMALLEST_PAGE] = { 0 };
	char hex[2 * sizeof(bytes) + 1];
	auto_free char *wanted = must_format("474e5500%s", build_id); /* after the note's name, "GNU" */
	uint64_t room = MAX_SEARCHED_SIZE;

	vector_each (region, &module->regions)
		for (uint64_t offset = 0; offset < region->size && room;
		     offset += SMALLEST_PAGE, room -= SMALLEST_PAGE) {
			memmove(bytes, bytes + SMALLEST_PAGE, OVERLAP);
			if (!memory_read(module->memory, region->start + offset, bytes + OVERLAP, SMALLEST_PAGE))
				continue;
			bytes_to_hex(bytes, sizeof(bytes), hex);
			if (strstr(hex, wanted))
				return true;
		}
	return false;
}

static void free_sections(struct kernel_module *module)
{
	vector_each (section, &module->sections)
		free(section->name);
	vector_free(&module->sections);
}

void read_modules(const struct kernel *kernel, kernel_modules *modules, string_list *notes)
{
	auto_vector address_list addresses = { 0 };
	uint64_t room = 4ULL * MAX_MODULE_SECTIONS;
	uint64_t head;

	if (!kernel_symbol(kernel, "modules", &head) && !kernel_has(kernel, "module.list"))
		return; /* It was built without modules. */
	if (!find_module_list(kernel, &head) ||
	    (head && !read_list(kernel, head, "module.list", MAX_MODULES, &addresses)))
		vector_push(notes,
			    must_format("the list of modules is broken, so some may be missing: %s", error_message()));
	vector_each (address, &addresses) {
		struct kernel_module module = { .memory = kernel->memory, .address = *address };

		if (!read_field_text(kernel, *address, "module.name", module.name, sizeof(module.name)) ||
		    !read_module_regions(kernel, &module))
			vector_push(notes, must_format("module %s cannot be placed: %s", module.name, error_message()));
		else if (!read_sections(kernel, *address, &room, &module) || !read_build_id(kernel->memory, &module))
			free_sections(&module);
		vector_push(modules, module);
	}
}

void kernel_modules_free(kernel_modules *modules)
{
	vector_each (module, modules) {
		free_sections(module);
		vector_free(&module->regions);
	}
	vector_free(modules);
}

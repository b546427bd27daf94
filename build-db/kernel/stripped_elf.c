/* A vmlinux without a symbol table, such as the one in a bzImage. */
#include "build-db/elf/code.h"
#include "build-db/kernel/kernel_types.h"

void read_stripped_kernel(struct source *source)
{
	const struct elf_file *file = source->file;
	struct object *object = source->object;
	struct kernel_memory memory = { source->arch->architecture };
	kernel_symbols symbols = { 0 };
	btf_variables variables = { 0 };

	if (is_relocatable(source) || object->symbols.count || file->has_dwarf || !memory.architecture ||
	    source->arch->has_descriptors || !is_patched_by_kernel(source))
		return;
	vector_each (segment, &object->segments) {
		const uint8_t *bytes = elf_bytes(file, segment->file_offset, segment->file_size);

		if (bytes && memory.spans.count < MAX_OVERLAP)
			vector_push(&memory.spans,
				    (struct memory_span){ segment->address, cursor_over(bytes, segment->file_size,
											elf_is_big_endian(file)) });
	}
	if (find_kernel_symbols(&memory, object, &symbols)) {
		if (!source->request->is_lean && !read_kernel_types(&memory, &symbols, object, &variables))
			fall_short(source, error_message());
		add_kernel_symbols(&symbols, object);
		store_kernel_variables(&variables, object);
	} else if (source->request->is_boot_image) {
		fall_short(source, error_message());
	}
	vector_free(&symbols);
	vector_free(&memory.spans);
}

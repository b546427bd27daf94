#include "query/vmcore/container.h"

#include "common/bounds.h"

bool read_notes_part(const struct container *container, uint64_t offset, uint64_t size, text *part)
{
	if (size > MAX_NOTES_IN_VMCORE - part->count)
		return fail("its header is damaged: its notes would be larger than %u MiB", MAX_NOTES_IN_VMCORE >> 20);
	size = min_u64(size, container->bytes.size);
	vector_reserve(part, size);

	struct cursor found = dump_bytes_at(&container->bytes, offset, part->items + part->count, size, false);

	part->count += cursor_left(&found);
	return true;
}

bool container_open(int descriptor, struct container *container)
{
	char magic[sizeof("DISKDUMP")] = "";

	*container = (struct container){ 0 };
	if (!dump_bytes_open(descriptor, &container->bytes))
		return false;
	container->is_cut_short = container->bytes.is_cut_short;
	dump_bytes_read(&container->bytes, 0, magic, sizeof(magic) - 1);
	if (!(equal(magic, "KDUMP   ") || equal(magic, "DISKDUMP") ? open_compressed_form : open_elf_form)(container))
		return false;
	container->cache = must_resize(NULL, CACHED_BLOCKS, container->block_size);
	return true;
}

void container_close(struct container *container)
{
	vector_free(&container->bytes.pieces);
	vector_free(&container->segments);
	vector_free(&container->mappings);
	vector_free(&container->ranks);
	text_free(&container->notes);
	text_free(&container->vmcoreinfo);
	free(container->cache);
}

const uint8_t *container_memory(struct container *container, uint64_t address)
{
	uint64_t number = address / container->block_size;
	uint64_t *cached = &container->cached[number % CACHED_BLOCKS];
	uint8_t *block = container->cache + number % CACHED_BLOCKS * container->block_size;

	if (*cached != number + 1)
		*cached = container->read_block(container, number, block) ? number + 1 : 0;
	return *cached ? block + address % container->block_size : NULL;
}

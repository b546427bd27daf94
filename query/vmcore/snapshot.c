#include "query/vmcore/snapshot.h"

#include "common/hash.h"
#include "query/vmcore/vmcoreinfo.h"

void put_part(text *snapshot, struct snapshot_part part, const void *bytes)
{
	put_bytes(snapshot, &part, sizeof(part));
	if (part.size)
		put_bytes(snapshot, bytes, part.size);
}

void put_text_part(text *snapshot, struct snapshot_part part, const char *string)
{
	part.size = strlen(string) + 1;
	put_part(snapshot, part, string);
}

void begin_snapshot(const struct vmcore *vmcore, uint64_t slide, const char *build_id, text *snapshot)
{
	const struct architecture *architecture = vmcore->file.memory.architecture;

	put(snapshot, SNAPSHOT_MAGIC);
	put_text_part(snapshot, (struct snapshot_part){ PART_ARCHITECTURE, slide, architecture->is_big_endian },
		      architecture->name);
	put_text_part(snapshot, (struct snapshot_part){ PART_BUILD_ID }, or_empty(build_id));
}

struct target *open_snapshot(const struct vmcore *vmcore, const char *name, uint64_t key, const text *snapshot)
{
	struct targets *targets = vmcore->dump.space->scope->targets;

	if (targets->services.open_snapshot)
		return targets->services.open_snapshot(targets, name, key, snapshot->items, snapshot->count);
	error_set(0, "this program has no cache");
	return NULL;
}

void choose_snapshot(struct image *image, struct target *build)
{
	image->placements.count = image->candidates.count = 0;
	vector_push(&image->candidates,
		    (struct candidate){ build,
					build->entry.flags & OBJECT_HAS_BUILD_ID ? EVIDENCE_BUILD_ID : EVIDENCE_CODE });
}

/* VMCOREINFO does not say where the kernel ends, but it names variables in `.bss`, which lies after every table. */
static uint64_t last_variable(const char *vmcoreinfo, uint64_t start)
{
	uint64_t last = start;
	uint64_t address;

	for (const char *at = vmcoreinfo; (at = strstr(at, "SYMBOL(")) && (at = strchr(at, '='));)
		if (scan_literal(&at, "=") && scan_hex(&at, &address) && address - start < MAX_KERNEL_SIZE / 2)
			last = max_u64(last, address);
	return last;
}

/* Copies the pages from `*address` up to the first that the dump lacks, and steps over that one. */
static void copy_run(const struct machine *memory, uint64_t *address, uint64_t end, uint64_t slide, text *snapshot)
{
	struct snapshot_part part = { PART_MEMORY, (*address - slide) & address_mask(memory->architecture) };
	size_t header_at = snapshot->count;

	put_part(snapshot, part, NULL);
	for (; *address != end && memory_read(memory, *address, text_room(snapshot, SMALLEST_PAGE), SMALLEST_PAGE);
	     *address += SMALLEST_PAGE) {
		snapshot->count += SMALLEST_PAGE;
		part.size += SMALLEST_PAGE;
	}
	*address += *address != end ? SMALLEST_PAGE : 0;
	memcpy(snapshot->items + header_at, &part, sizeof(part));
	snapshot->count = part.size ? snapshot->count : header_at;
}

static bool copy_kernel(const struct vmcore *vmcore, const struct image *image, uint64_t slide, text *snapshot)
{
	const struct dump_file *file = &vmcore->file;
	uint64_t start;

	if (!vmcoreinfo_number(file->vmcoreinfo, "SYMBOL", "_stext", &start))
		return false;

	uint64_t end = align_up(last_variable(file->vmcoreinfo, start), SMALLEST_PAGE);

	start &= -SMALLEST_PAGE;
	begin_snapshot(vmcore, slide, image->build_id, snapshot);
	prefer_huge_pages(text_room(snapshot, end - start + SMALLEST_PAGE), end - start);
	for (uint64_t address = start; address != end;)
		copy_run(&file->memory, &address, end, slide, snapshot);
	return memmem(snapshot->items, snapshot->count, KALLSYMS_DIGITS, sizeof(KALLSYMS_DIGITS)) ||
	       fail("it has no kallsyms tables");
}

/* A kernel's tables are the same in every boot, so one that states its build ID is copied only once. */
struct target *index_kernel_from_dump(const struct vmcore *vmcore, const struct image *image)
{
	uint64_t slide = vmcoreinfo_hex(vmcore->file.vmcoreinfo, "KERNELOFFSET");
	uint64_t key = image->build_id ? hash_string(image->build_id) : 0;
	auto_text text snapshot = { 0 };
	struct target *build = key ? open_snapshot(vmcore, "vmlinux", key, &snapshot) : NULL;

	if (!build && copy_kernel(vmcore, image, slide, &snapshot))
		build = open_snapshot(vmcore, "vmlinux", key ?: hash_bytes(snapshot.items, snapshot.count, 0),
				      &snapshot);
	return build;
}

bool place_kernel_from_dump(struct vmcore *vmcore, struct image *image)
{
	struct target *build = index_kernel_from_dump(vmcore, image);

	if (!build)
		return false;
	vector_push(&vmcore->dump.notes,
		    must_format("kernel %s (%s) is not indexed%s, so it was read from the dump, and has no lines; "
				"`symdb add` its debug package or its vmlinux for them",
				image->name, build->entry.id, image_is_refused(image) ? " in this build" : ""));
	choose_snapshot(image, build);
	return image_place_linked(image, build, vmcoreinfo_hex(vmcore->file.vmcoreinfo, "KERNELOFFSET"));
}

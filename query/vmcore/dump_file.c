#include "query/vmcore/dump_file.h"

#include <elf.h>
#include <inttypes.h>

#include "common/bounds.h"
#include "query/vmcore/vmcoreinfo.h"

/* A kernel writes one page. */
#define MAX_VMCOREINFO_SIZE (64U << 10)

static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	struct dump_file *file = context;

	for (size_t done = 0, length; done < size; done += length, address += length) {
		uint64_t number = address / SMALLEST_PAGE;
		struct recent_page *page = &file->recent[number % ARRAY_COUNT(file->recent)];

		if (page->number != number + 1)
			page->number =
				translate(file->paging, number * SMALLEST_PAGE, &page->physical) ? number + 1 : 0;
		if (!page->number)
			return fail("0x%" PRIx64 " %s", address, error_message());

		uint64_t physical = page->physical + address % SMALLEST_PAGE;
		const uint8_t *bytes = container_memory(&file->container, physical);

		if (!bytes)
			return fail("0x%" PRIx64 " is in a page that %s", address, error_message());
		length = min_u64(size - done,
				 SMALLEST_PAGE - max_u64(address % SMALLEST_PAGE, physical % SMALLEST_PAGE));
		memcpy((uint8_t *)buffer + done, bytes, length);
	}
	return true;
}

static bool is_named(struct cursor name, const char *wanted)
{
	return equal(cursor_string(&name), wanted);
}

static bool read_notes(struct dump_file *file)
{
	const struct container *container = &file->container;
	struct cursor notes = cursor_over(container->notes.items, container->notes.count, container->is_big_endian);
	struct cursor info = cursor_over(container->vmcoreinfo.items, container->vmcoreinfo.count, false);

	for (uint64_t name_size; (name_size = cursor_unsigned(&notes, 4));) {
		uint64_t size = cursor_unsigned(&notes, 4);
		uint64_t type = cursor_unsigned(&notes, 4);
		struct cursor name = cursor_part(&notes, align_up(name_size, 4));
		struct cursor content = cursor_part(&notes, min_u64(size, cursor_left(&notes)));

		cursor_bytes(&notes, align_up(size, 4) - size);
		if (is_named(name, "VMCOREINFO") && !cursor_left(&info))
			info = content;
		if (is_named(name, "CORE") && type == NT_PRSTATUS && file->status_notes.count < MAX_CPUS)
			vector_push(&file->status_notes, content);
	}
	if (!cursor_left(&info) && container->is_cut_short)
		return fail("it is cut short before its VMCOREINFO note, which says what kernel ran");
	if (!cursor_left(&info))
		return fail(
			"it has no VMCOREINFO note, which says what kernel ran; under QEMU, give the guest `-device "
			"vmcoreinfo` and load qemu_fw_cfg in it");
	file->vmcoreinfo = must_copy_part((const char *)info.next, min_u64(cursor_left(&info), MAX_VMCOREINFO_SIZE));

	/* The file may end in the middle of a value. */
	char *last_newline = strrchr(file->vmcoreinfo, '\n');

	*(last_newline ?: file->vmcoreinfo) = 0;
	return true;
}

/* QEMU's compressed dumps name no machine, but each kernel has keys of its own in VMCOREINFO. */
static unsigned guess_machine(const char *vmcoreinfo)
{
	static const struct {
		const char *key;
		unsigned elf_machine;
	} signs[] = {
		{ "NUMBER(phys_base)", EM_X86_64 },    { "NUMBER(kimage_voffset)", EM_AARCH64 },
		{ "SYMBOL(lowcore_ptr)", EM_S390 },    { "SYMBOL(cur_cpu_spec)", EM_PPC64 },
		{ "NUMBER(phys_ram_base)", EM_RISCV },
	};

	array_each (sign, signs)
		if (vmcoreinfo_value(vmcoreinfo, sign->key).length)
			return sign->elf_machine;
	return EM_NONE;
}

bool dump_file_open(int descriptor, struct dump_file *file)
{
	const struct container *container = &file->container;

	*file = (struct dump_file){ 0 };
	if (!container_open(descriptor, &file->container) || !read_notes(file))
		return false;

	unsigned machine = container->elf_machine ?: guess_machine(file->vmcoreinfo);

	file->architecture = architecture_of_elf(machine, container->is_64_bit, container->is_big_endian);
	if (!file->architecture)
		return fail("its header is damaged, or its architecture (ELF machine %u) is not supported", machine);
	file->variant = *file->architecture;
	file->variant.is_big_endian = container->is_big_endian;
	file->paging = paging_create(&file->container, file->architecture, file->vmcoreinfo);
	/* A kernel that signs return addresses states the bits. Those above the address are all ones in any case. */
	file->memory = (struct machine){ &file->variant, read_memory, file,
					 vmcoreinfo_hex(file->vmcoreinfo, "NUMBER(KERNELPACMASK)") };
	return true;
}

void dump_file_close(struct dump_file *file)
{
	paging_destroy(file->paging);
	container_close(&file->container);
	vector_free(&file->status_notes);
	free(file->vmcoreinfo);
}

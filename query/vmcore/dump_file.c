#include "query/vmcore/dump_file.h"

#include <elf.h>
#include <inttypes.h>

#include "query/vmcore/vmcoreinfo.h"

/* The library keeps this many pages, and as many blocks of the file. */
#define CACHED_PAGES 128

static size_t length_without_zeros(const uint8_t *bytes, size_t size)
{
	while (size && !bytes[size - 1])
		size--;
	return size;
}

/* The library would look the whole block up as if it were one page. */
static kdump_status read_from_block(const struct dump_file *file, uint64_t address, uint8_t *page, size_t *size)
{
	addrxlat_fulladdr_t place = { address, ADDRXLAT_KVADDR };
	addrxlat_ctx_t *context;
	addrxlat_sys_t *system;
	kdump_status status = file->library->kdump_get_addrxlat(file->context, &context, &system);

	if (status != KDUMP_OK)
		return status;
	status = file->library->addrxlat_fulladdr_conv(&place, ADDRXLAT_KPHYSADDR, context, system) == ADDRXLAT_OK
			 ? file->library->kdump_read(file->context, KDUMP_KPHYSADDR, place.addr, page, size)
			 : KDUMP_ERR_ADDRXLAT;
	file->library->addrxlat_sys_decref(system);
	file->library->addrxlat_ctx_decref(context);
	return status;
}

/*
 * Past the file's end the library reads zeros, and says nothing. So a page counts as lost if it is nothing but the
 * file's last bytes, or none of them, and then zeros.
 */
static bool is_past_end(const struct dump_file *file, const uint8_t *page)
{
	size_t size = length_without_zeros(page, SMALLEST_PAGE);

	return size <= file->tail_size && memcmp(page, file->tail + file->tail_size - size, size) == 0;
}

/* Reads the whole page that the address is in. */
static bool read_page(const struct dump_file *file, uint64_t address, uint8_t *page)
{
	uint64_t start = address - address % SMALLEST_PAGE;
	size_t size = SMALLEST_PAGE;
	kdump_status status = file->has_large_blocks
				      ? read_from_block(file, start, page, &size)
				      : file->library->kdump_read(file->context, KDUMP_KVADDR, start, page, &size);

	if (file->container.is_cut_short && (status != KDUMP_OK || is_past_end(file, page)))
		return fail("0x%" PRIx64 " is not in the dump, which is cut short", address);
	if (status == KDUMP_ERR_NODATA)
		return fail("0x%" PRIx64 " is in a page that was filtered out of the dump, or is not mapped", address);
	if (status == KDUMP_ERR_ADDRXLAT)
		return fail("0x%" PRIx64 " is not mapped, or its page table is not in the dump", address);
	return status == KDUMP_OK || fail("0x%" PRIx64 " cannot be read from the dump: %s", address,
					  or_empty(file->library->kdump_get_err(file->context)));
}

static bool read_memory(void *context, uint64_t address, void *buffer, size_t size)
{
	struct dump_file *file = context;

	for (size_t done = 0, length; done < size; done += length, address += length) {
		uint64_t number = address / SMALLEST_PAGE;
		struct recent_page *page = &file->recent[number % ARRAY_COUNT(file->recent)];

		if (!page->is_valid || page->number != number) {
			page->number = number;
			page->is_valid = read_page(file, address, page->bytes);
		}
		if (!page->is_valid)
			return false;
		length = min_u64(size - done, SMALLEST_PAGE - address % SMALLEST_PAGE);
		memcpy((uint8_t *)buffer + done, page->bytes + address % SMALLEST_PAGE, length);
	}
	return true;
}

static bool read_tail(int descriptor, struct dump_file *file)
{
	size_t size = min_u64(sizeof(file->tail), file->container.size);

	if (pread(descriptor, file->tail, size, (off_t)(file->container.size - size)) < 0)
		return fail_errno("cannot read it");
	file->tail_size = length_without_zeros(file->tail, size);
	return true;
}

static bool check_status(const struct dump_file *file, kdump_status status)
{
	return status == KDUMP_OK ||
	       fail("it is %s: %s", file->container.is_cut_short ? "cut short" : "damaged, or of an unknown kind",
		    file->library->kdump_get_err(file->context) ?: file->library->kdump_strerror(status));
}

static kdump_status set_number(const struct dump_file *file, const char *key, uint64_t number)
{
	return file->library->kdump_set_attr(file->context, key, &(kdump_attr_t){ KDUMP_NUMBER, { .number = number } });
}

static kdump_status set_string(const struct dump_file *file, const char *key, const char *string)
{
	return file->library->kdump_set_attr(file->context, key, &(kdump_attr_t){ KDUMP_STRING, { .string = string } });
}

/* Zeros if the dump has no such attribute of that type. */
static kdump_attr_value_t attribute(const struct dump_file *file, const char *key, kdump_attr_type_t type)
{
	kdump_attr_t found;

	if (file->library->kdump_get_attr(file->context, key, &found) != KDUMP_OK || found.type != type)
		return (kdump_attr_value_t){ 0 };
	return found.val;
}

static bool put_blob(const struct dump_file *file, const char *key, text *bytes)
{
	kdump_blob_t *blob = attribute(file, key, KDUMP_BLOB).blob;

	if (!blob)
		return false;
	put_bytes(bytes, file->library->kdump_blob_pin(blob), file->library->kdump_blob_size(blob));
	file->library->kdump_blob_unpin(blob);
	return true;
}

/* Version 0.5.1 corrupts the heap as it frees a compressed dump, so only that dump's cache is given back. */
static void close_library(const struct dump_file *file)
{
	if (file->context && file->container.form == FORM_COMPRESSED && KDUMPFILE_VERSION < KDUMPFILE_MKVER(0, 5, 2))
		set_number(file, "cache.size", 1);
	else if (file->context)
		file->library->kdump_free(file->context);
}

/* `machine` is NULL where the file names it. */
static bool open_library(int descriptor, const char *machine, struct dump_file *file)
{
	close_library(file);
	file->context = file->library->kdump_new();
	if (!file->context)
		out_of_memory();
	/* Mapped pages would count as our memory, and one past the end of the file would kill the process. */
	return check_status(file, set_number(file, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER)) &&
	       check_status(file, set_number(file, "cache.size", CACHED_PAGES)) &&
	       (!machine || check_status(file, set_string(file, KDUMP_ATTR_ARCH_NAME, machine))) &&
	       check_status(file, file->library->kdump_open_fdset(file->context, 1, &descriptor));
}

static uint64_t number_attribute(const struct dump_file *file, const char *key)
{
	return attribute(file, key, KDUMP_NUMBER).number;
}

static bool read_vmcoreinfo(struct dump_file *file)
{
	auto_text text raw = { 0 };

	if (!put_blob(file, "linux.vmcoreinfo.raw", &raw))
		return fail(
			"it has no VMCOREINFO note, which says what kernel ran; under QEMU, give the guest `-device "
			"vmcoreinfo` and load qemu_fw_cfg in it");
	file->vmcoreinfo = must_copy(text_string(&raw));

	/* The file may end in the middle of a value. */
	char *last_newline = strrchr(file->vmcoreinfo, '\n');

	*(last_newline ?: file->vmcoreinfo) = 0;
	return true;
}

/* QEMU's compressed dumps name no machine, but each kernel has keys of its own in VMCOREINFO. */
static const char *guess_machine(const char *vmcoreinfo)
{
	static const struct {
		const char *key, *machine;
	} signs[] = {
		{ "NUMBER(phys_base)", KDUMP_ARCH_X86_64 },  { "NUMBER(kimage_voffset)", KDUMP_ARCH_AARCH64 },
		{ "SYMBOL(lowcore_ptr)", KDUMP_ARCH_S390X }, { "SYMBOL(cur_cpu_spec)", KDUMP_ARCH_PPC64 },
		{ "NUMBER(phys_ram_base)", "riscv64" },
	};

	array_each (sign, signs)
		if (vmcoreinfo_value(vmcoreinfo, sign->key).length)
			return sign->machine;
	return NULL;
}

static bool find_architecture(int descriptor, struct dump_file *file)
{
	static const struct {
		const char *name;
		unsigned elf_machine;
	} machines[] = {
		{ KDUMP_ARCH_X86_64, EM_X86_64 }, { KDUMP_ARCH_IA32, EM_386 },    { KDUMP_ARCH_AARCH64, EM_AARCH64 },
		{ KDUMP_ARCH_ARM, EM_ARM },       { KDUMP_ARCH_PPC64, EM_PPC64 }, { KDUMP_ARCH_S390X, EM_S390 },
		{ "riscv64", EM_RISCV },
	};
	const char *name = attribute(file, KDUMP_ATTR_ARCH_NAME, KDUMP_STRING).string;

	if (!name) {
		name = guess_machine(file->vmcoreinfo);
		if (name && !open_library(descriptor, name, file))
			return false;
	}
	bool is_64_bit = number_attribute(file, KDUMP_ATTR_PTR_SIZE) == 8;
	bool is_big_endian = number_attribute(file, KDUMP_ATTR_BYTE_ORDER) == KDUMP_BIG_ENDIAN;

	array_each (machine, machines)
		if (equal(machine->name, or_empty(name)))
			file->architecture = architecture_of_elf(machine->elf_machine, is_64_bit, is_big_endian);
	if (!file->architecture)
		return fail("dumps of its architecture (%s) are not supported", name ?: "unknown");
	file->variant = *file->architecture;
	file->variant.is_big_endian = is_big_endian;
	/* A kernel that signs return addresses states the bits. Those above the address are all ones in any case. */
	file->memory = (struct machine){ &file->variant, read_memory, file,
					 vmcoreinfo_hex(file->vmcoreinfo, "NUMBER(KERNELPACMASK)") };
	return true;
}

/* QEMU stores an arm64 guest in blocks of 64 KiB whatever its pages are. The library takes one size for both. */
static bool separate_blocks_from_pages(struct dump_file *file)
{
	uint64_t page_shift = number_attribute(file, KDUMP_ATTR_PAGE_SHIFT);
	uint64_t block_size = file->container.block_size;

	file->has_large_blocks = block_size && block_size != number_attribute(file, KDUMP_ATTR_PAGE_SIZE);
	return !file->has_large_blocks ||
	       (check_status(file, set_number(file, KDUMP_ATTR_PAGE_SIZE, block_size)) &&
		check_status(file, set_number(file, KDUMP_ATTR_XLAT_FORCE ".page_shift", page_shift)));
}

bool dump_file_open(int descriptor, struct dump_file *file)
{
	bool lacks_end = false;

	*file = (struct dump_file){ .library = load_libkdumpfile(), .copy = -1 };
	if (!file->library)
		return false;
	if (container_form(descriptor) == FORM_FLATTENED)
		descriptor = file->copy = container_unflatten(descriptor, &lacks_end);
	if (descriptor < 0 || !container_examine(descriptor, &file->container))
		return false;
	file->container.is_cut_short |= lacks_end;
	if (!read_tail(descriptor, file) || !open_library(descriptor, NULL, file) || !read_vmcoreinfo(file) ||
	    !find_architecture(descriptor, file) || !separate_blocks_from_pages(file))
		return false;
	/* This also reads the kernel's name from its memory, and takes effect even if that is damaged. */
	set_string(file, KDUMP_ATTR_OSTYPE, "linux");
	return true;
}

void dump_file_close(struct dump_file *file)
{
	close_library(file);
	cleanup_descriptor(&file->copy);
	free(file->vmcoreinfo);
}

bool dump_file_status_note(const struct dump_file *file, size_t number, text *note)
{
	auto_free char *key = must_format("cpu.%zu.PRSTATUS", number);

	return put_blob(file, key, note);
}

#include "query/vmcore/paging.h"

#include <libkdumpfile/addrxlat.h>
#include <pthread.h>

#include "query/dump/on_demand.h"
#include "query/vmcore/vmcoreinfo.h"

#define ENTRY_SIZE 8
/* The library looks for linear ranges as it starts, which is optional. Tables that lead into themselves have no end. */
#define MAX_READS_AT_START 64

#define LIBRARY_FUNCTIONS(each)                                                                                        \
	each(addrxlat_ctx_add_cb) each(addrxlat_ctx_clear_err) each(addrxlat_ctx_decref) each(addrxlat_ctx_err)        \
		each(addrxlat_ctx_get_err) each(addrxlat_ctx_new) each(addrxlat_fulladdr_conv) each(addrxlat_strerror) \
			each(addrxlat_sys_decref) each(addrxlat_sys_new) each(addrxlat_sys_os_init)

static struct {
	LIBRARY_FUNCTIONS(DECLARE_POINTER)
} functions;
static char *why_not_loaded; /* NULL once the functions are */

static void load_library(void)
{
	void *library = dlopen("libaddrxlat.so.3", RTLD_LAZY);

	if (!library) {
		why_not_loaded = must_copy(dlerror());
		return;
	}
	LIBRARY_FUNCTIONS(FIND_FUNCTION)
}

struct paging {
	struct container *container;
	const char *vmcoreinfo;
	addrxlat_ctx_t *context;
	addrxlat_sys_t *system;
	char *problem; /* why there are no tables; else NULL */
	uint64_t reads_left;
	bool has_missed_table;
};

static void put_entry(const addrxlat_buffer_t *buffer)
{
	free(buffer->priv);
}

/* One entry at a time, so that the library cannot loop within a page that it holds. */
static addrxlat_status get_entry(const addrxlat_cb_t *callbacks, addrxlat_buffer_t *buffer)
{
	struct paging *paging = callbacks->priv;
	uint64_t address = buffer->addr.addr - buffer->addr.addr % ENTRY_SIZE;
	const uint8_t *entry = paging->reads_left ? container_memory(paging->container, address) : NULL;

	paging->has_missed_table = !entry;
	if (!entry)
		return ADDRXLAT_ERR_NODATA;
	paging->reads_left--;
	buffer->addr.addr = address;
	buffer->ptr = buffer->priv = memcpy(must_resize(NULL, 1, ENTRY_SIZE), entry, ENTRY_SIZE);
	buffer->size = ENTRY_SIZE;
	buffer->byte_order = paging->container->is_big_endian ? ADDRXLAT_BIG_ENDIAN : ADDRXLAT_LITTLE_ENDIAN;
	buffer->put_page = put_entry;
	return ADDRXLAT_OK;
}

static unsigned long readable_spaces(const addrxlat_cb_t *callbacks)
{
	(void)callbacks;
	return ADDRXLAT_CAPS(ADDRXLAT_KPHYSADDR) | ADDRXLAT_CAPS(ADDRXLAT_MACHPHYSADDR);
}

static addrxlat_status get_stated(const addrxlat_cb_t *callbacks, const char *kind, const char *name,
				  addrxlat_addr_t *value)
{
	const struct paging *paging = callbacks->priv;
	uint64_t number;

	if (!vmcoreinfo_number(paging->vmcoreinfo, kind, name, &number))
		return functions.addrxlat_ctx_err(paging->context, ADDRXLAT_ERR_NODATA, "%s", error_message());
	*value = number;
	return ADDRXLAT_OK;
}

static addrxlat_status get_symbol(const addrxlat_cb_t *callbacks, const char *name, addrxlat_addr_t *value)
{
	return get_stated(callbacks, "SYMBOL", name, value);
}

static addrxlat_status get_number(const addrxlat_cb_t *callbacks, const char *name, addrxlat_addr_t *value)
{
	return get_stated(callbacks, "NUMBER", name, value);
}

static addrxlat_status get_size(const addrxlat_cb_t *callbacks, const char *name, addrxlat_addr_t *value)
{
	return get_stated(callbacks, "SIZE", name, value);
}

/* The notes have no control registers. VMCOREINFO has none either, and so this fails as it should. */
static addrxlat_status get_register(const addrxlat_cb_t *callbacks, const char *name, addrxlat_addr_t *value)
{
	return get_stated(callbacks, "REGISTER", name, value);
}

static addrxlat_status get_offset(const addrxlat_cb_t *callbacks, const char *type, const char *member,
				  addrxlat_addr_t *value)
{
	auto_free char *name = must_format("%s.%s", type, member);

	return get_stated(callbacks, "OFFSET", name, value);
}

static const char *library_name(const struct architecture *architecture)
{
	return architecture->id == ARCH_I386 ? "ia32" : architecture->id == ARCH_PPC64LE ? "ppc64" : architecture->name;
}

static unsigned long version_code(const char *vmcoreinfo)
{
	const char *release = vmcoreinfo_value(vmcoreinfo, "OSRELEASE").start;
	uint64_t major = 0;
	uint64_t minor = 0;

	return scan_decimal(&release, &major) && scan_literal(&release, ".") && scan_decimal(&release, &minor)
		       ? (unsigned long)ADDRXLAT_VER_LINUX(major, minor, 0)
		       : 0;
}

/* The library would shift by these without a check. */
static bool has_sound_sizes(const char *vmcoreinfo, uint64_t page_size)
{
	uint64_t bits = 48;
	uint64_t unused_bits = 16;

	vmcoreinfo_number(vmcoreinfo, "NUMBER", "VA_BITS", &bits);
	vmcoreinfo_number(vmcoreinfo, "NUMBER", "TCR_EL1_T1SZ", &unused_bits);
	return (page_size == 4096 || page_size == 16384 || page_size == 65536) && bits >= 32 && bits <= 57 &&
	       unused_bits >= 7 && unused_bits <= 32;
}

static char *find_tables(struct paging *paging, const struct architecture *architecture)
{
	const char *info = paging->vmcoreinfo;
	uint64_t page_size = vmcoreinfo_page_size(info);
	uint64_t phys_base = paging->container->phys_base;
	addrxlat_opt_t options[6] = { 0 };

	if (!has_sound_sizes(info, page_size))
		return must_copy("its VMCOREINFO is damaged");
	vmcoreinfo_number(info, "NUMBER", "phys_base", &phys_base);
	addrxlat_opt_arch(&options[0], library_name(architecture));
	addrxlat_opt_os_type(&options[1], "linux");
	addrxlat_opt_version_code(&options[2], version_code(info));
	addrxlat_opt_page_shift(&options[3], (unsigned long)__builtin_ctzll(page_size));
	addrxlat_opt_phys_base(&options[4], phys_base);
	if (architecture->id == ARCH_I386)
		addrxlat_opt_phys_bits(&options[5], vmcoreinfo_value(info, "CONFIG_X86_PAE").length ? 52 : 32);

	addrxlat_status status =
		functions.addrxlat_sys_os_init(paging->system, paging->context, ARRAY_COUNT(options), options);

	return status == ADDRXLAT_OK ? NULL
				     : must_copy(functions.addrxlat_ctx_get_err(paging->context)
							 ?: functions.addrxlat_strerror(status));
}

struct paging *paging_create(struct container *container, const struct architecture *architecture,
			     const char *vmcoreinfo)
{
	static pthread_once_t loading = PTHREAD_ONCE_INIT;
	struct paging *paging = must_allocate(1, sizeof(*paging));

	pthread_once(&loading, load_library);
	if (why_not_loaded) {
		*paging = (struct paging){ container, .problem = must_copy(why_not_loaded) };
		return paging;
	}
	*paging = (struct paging){ container, vmcoreinfo, functions.addrxlat_ctx_new(), functions.addrxlat_sys_new(),
				   .reads_left = MAX_READS_AT_START };

	addrxlat_cb_t *callbacks =
		paging->context && paging->system ? functions.addrxlat_ctx_add_cb(paging->context) : NULL;

	if (!callbacks)
		out_of_memory();
	/* All are set, since version 0.5.1 calls through a null pointer for one that is not. */
	*callbacks = (addrxlat_cb_t){ .next = callbacks->next,
				      .priv = paging,
				      .get_page = get_entry,
				      .read_caps = readable_spaces,
				      .reg_value = get_register,
				      .sym_value = get_symbol,
				      .sym_sizeof = get_size,
				      .sym_offsetof = get_offset,
				      .num_value = get_number };
	paging->problem = find_tables(paging, architecture);
	paging->reads_left = UINT64_MAX;
	return paging;
}

void paging_destroy(struct paging *paging)
{
	if (!paging)
		return;
	if (paging->context) {
		functions.addrxlat_sys_decref(paging->system);
		functions.addrxlat_ctx_decref(paging->context);
	}
	free(paging->problem);
	free(paging);
}

bool translate(struct paging *paging, uint64_t address, uint64_t *physical)
{
	struct extent stated = extent_from(&paging->container->mappings, address);
	addrxlat_fulladdr_t place = { address, ADDRXLAT_KVADDR };

	*physical = stated.target;
	if (stated.size)
		return true;
	if (paging->problem)
		return fail("needs the kernel's page tables, which cannot be found: %s", paging->problem);
	paging->has_missed_table = false;
	functions.addrxlat_ctx_clear_err(paging->context);
	if (functions.addrxlat_fulladdr_conv(&place, ADDRXLAT_KPHYSADDR, paging->context, paging->system) ==
	    ADDRXLAT_OK) {
		*physical = place.addr;
		return true;
	}
	return paging->has_missed_table ? fail("has a page table that %s", error_message()) : fail("is not mapped");
}

/* From a kernel's virtual addresses to physical ones. libaddrxlat knows each architecture's page tables. */
#pragma once

#include "query/vmcore/container.h"

/* Never NULL: without tables, each translation that needs them says so. The arguments must outlive it. */
struct paging *paging_create(struct container *container, const struct architecture *architecture,
			     const char *vmcoreinfo);
void paging_destroy(struct paging *paging);
/* The error goes on from the address. */
bool translate(struct paging *paging, uint64_t address, uint64_t *physical);

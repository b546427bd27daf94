/* libkdumpfile is loaded on first use. Loading it and its C++ library would take a third of a core's report. */
#pragma once

#include <libkdumpfile/kdumpfile.h>

#include "query/dump/on_demand.h"

/* The header's inline functions would need the library at link time. */
#define LIBKDUMPFILE_FUNCTIONS(each)                                                                                   \
	each(kdump_new) each(kdump_free) each(kdump_open_fdset) each(kdump_read) each(kdump_get_attr)                  \
		each(kdump_set_attr) each(kdump_get_err) each(kdump_strerror) each(kdump_blob_pin)                     \
			each(kdump_blob_size) each(kdump_blob_unpin) each(kdump_get_addrxlat)                          \
				each(addrxlat_fulladdr_conv) each(addrxlat_sys_decref) each(addrxlat_ctx_decref)

struct libkdumpfile {
	LIBKDUMPFILE_FUNCTIONS(DECLARE_POINTER)
};

/* NULL with an error if the version that symq was built with is not installed. */
const struct libkdumpfile *load_libkdumpfile(void);

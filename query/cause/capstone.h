/* Capstone, loaded on first use: relocating its tables takes as long as a whole report, and most need none of it. */
#pragma once

#include <capstone/capstone.h>

#include "query/dump/on_demand.h"

#define CAPSTONE_FUNCTIONS(each)                                                                                       \
	each(cs_open) each(cs_option) each(cs_malloc) each(cs_disasm_iter) each(cs_reg_name) each(cs_free)             \
		each(cs_close)

struct capstone {
	CAPSTONE_FUNCTIONS(DECLARE_POINTER)
};

/* NULL if the version that symq was built with is not installed. */
const struct capstone *load_capstone(void);

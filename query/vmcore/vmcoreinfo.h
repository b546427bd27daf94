/* VMCOREINFO: the lines of `KEY=VALUE` that a kernel leaves for the readers of its dump. */
#pragma once

#include "common/scan.h"

/* The value's length is 0 if there is no such key. */
struct span vmcoreinfo_value(const char *info, const char *key);
/* 0 if there is no such key. */
uint64_t vmcoreinfo_hex(const char *info, const char *key);
/* Reads `kind(name)`. A SYMBOL is in hex; a SIZE, OFFSET or NUMBER is in decimal. The error names a missing key. */
bool vmcoreinfo_number(const char *info, const char *kind, const char *name, uint64_t *value);
uint64_t vmcoreinfo_page_size(const char *info);

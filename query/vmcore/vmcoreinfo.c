#include "query/vmcore/vmcoreinfo.h"

#include "common/error.h"
#include "common/memory.h"

struct span vmcoreinfo_value(const char *info, const char *key)
{
	for (const char *line = info; *line; line += strcspn(line, "\n"), line += *line == '\n')
		if (scan_literal(&line, key) && scan_literal(&line, "="))
			return (struct span){ line, strcspn(line, "\n") };
	return (struct span){ "", 0 };
}

uint64_t vmcoreinfo_hex(const char *info, const char *key)
{
	const char *digits = vmcoreinfo_value(info, key).start;
	uint64_t value = 0;

	scan_hex(&digits, &value);
	return value;
}

bool vmcoreinfo_number(const char *info, const char *kind, const char *name, uint64_t *value)
{
	auto_free char *key = must_format("%s(%s)", kind, name);
	const char *digits = vmcoreinfo_value(info, key).start;
	char *end;
	uint64_t number = strtoull(digits, &end, equal(kind, "SYMBOL") ? 16 : 0);

	if (end == digits)
		return fail("its VMCOREINFO has no %s", key);
	*value = number;
	return true;
}

uint64_t vmcoreinfo_page_size(const char *info)
{
	return strtoull(vmcoreinfo_value(info, "PAGESIZE").start, NULL, 10) ?: SMALLEST_PAGE;
}

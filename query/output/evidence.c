#include "query/output/evidence.h"

#include "query/output/json_list.h"

static const char *const names[] = { "build-id", "version", "sizes", "names", "calls", "code" };

void put_text_evidence(text *buffer, unsigned evidence)
{
	for (unsigned bit = 0; bit < ARRAY_COUNT(names); bit++)
		if (evidence >> bit & 1)
			put_format(buffer, "%s%s", names[bit], evidence >> (bit + 1) ? ", " : "");
}

void put_json_evidence(text *buffer, unsigned evidence)
{
	open_json_list(buffer, "evidence");
	for (unsigned bit = 0; bit < ARRAY_COUNT(names); bit++)
		if (evidence >> bit & 1)
			put_json_item(buffer, names[bit]);
	put_char(buffer, ']');
}

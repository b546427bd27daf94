#include "query/output/evidence.h"

#include "query/evidence/candidate.h"
#include "query/output/json_list.h"

static const char *const names[] = { "build-id", "version", "sizes", "names", "calls", "code" };

static const char *confidence(unsigned evidence)
{
	return evidence & EVIDENCE_BUILD_ID ? "verified" : evidence ? "consistent" : "unverified";
}

void put_text_evidence(text *buffer, unsigned evidence)
{
	put_format(buffer, "%s%s", confidence(evidence), evidence ? " by " : "");
	for (unsigned bit = 0; bit < ARRAY_COUNT(names); bit++)
		if (evidence >> bit & 1)
			put_format(buffer, "%s%s", names[bit], evidence >> (bit + 1) ? ", " : "");
}

void put_json_evidence(text *buffer, unsigned evidence, bool has_build)
{
	open_json_list(buffer, "evidence");
	for (unsigned bit = 0; bit < ARRAY_COUNT(names); bit++)
		if (evidence >> bit & 1)
			put_json_item(buffer, names[bit]);
	put_char(buffer, ']');
	put_json_field(buffer, "confidence", has_build ? confidence(evidence) : NULL);
}

/* Runs the log parser over a string, without any index. */
#pragma once

#include "common/bounds.h"
#include "query/parse/parser.h"
#include "tests/unit/unit.h"

struct parsed {
	struct log_parser *parser; /* while it runs */
	log_lines lines;
	struct identity identity; /* the last that a line stated */
	uint64_t unread_count, omen_line;
};

static inline void parse_whole_line(void *context, const struct whole_line *input)
{
	struct parsed *parsed = context;
	struct boot_claims claims;

	parser_feed(parsed->parser, input);
	for (struct log_line line; parser_next(parsed->parser, &line, &claims);) {
		vector_push(&parsed->lines, line);
		parsed->identity = line.names_kernel ? claims.identity : parsed->identity;
	}
}

static inline void parse_log(const char *log, struct parsed *parsed)
{
	struct log_parser parser = { .held = &parsed->lines };
	CLEANUP(mender_deinit) struct line_mender mender = { parse_whole_line, parsed };
	struct log_line line;

	*parsed = (struct parsed){ &parser };
	for (size_t length; *log; log += length) {
		length = strcspn(log, "\n");
		length += log[length] == '\n';
		mender_add(&mender, (struct line){ log, length });
	}
	mender_flush(&mender);
	parsed->parser = NULL;
	parser_finish(&parser, &line);
	vector_push(&parsed->lines, line);
	parser_settle(&parser, &parsed->lines);
	parsed->unread_count = parser.unread_count;
	parsed->omen_line = parser.has_crash ? 0 : parser.omen_line;
	parser_deinit(&parser);
}

static inline void parsed_deinit(struct parsed *parsed)
{
	vector_each (line, &parsed->lines)
		log_line_deinit(line);
	vector_free(&parsed->lines);
}
#define auto_parsed CLEANUP(parsed_deinit)

struct example {
	const char *log, *expected;
};

/* Prints every example that differs before it fails. */
static inline void check_examples(const struct example *examples, size_t count,
				  void (*describe)(text *, const struct parsed *))
{
	size_t failures = 0;

	for (const struct example *example = examples; example < examples + count; example++) {
		auto_parsed struct parsed parsed;
		auto_text text actual = { 0 };

		parse_log(example->log, &parsed);
		describe(&actual, &parsed);
		if (equal(text_string(&actual), example->expected))
			continue;
		print_error("%.300s\n  expected: %s\n  actual:   %s\n", example->log, example->expected, actual.items);
		failures++;
	}
	assert_int_equal(failures, 0);
}
#define CHECK_EXAMPLES(describe, ...)                                                                                  \
	do {                                                                                                           \
		static const struct example examples[] = { __VA_ARGS__ };                                              \
		check_examples(examples, ARRAY_COUNT(examples), describe);                                             \
	} while (0)

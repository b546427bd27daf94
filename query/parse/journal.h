/* Picks the messages out of the forms in which journalctl gives each field a line: verbose, export and json-pretty. */
#pragma once

#include "common/line_reader.h"

enum journal_form {
	NO_ENTRY,
	VERBOSE_ENTRY,
	EXPORT_ENTRY,
	JSON_ENTRY,
};

/* Zero at the start. */
struct journal_reader {
	enum journal_form form; /* of the open entry */
	uint64_t caller;        /* as plain_line.h numbers them; 0 until the entry has given its tag */
	bool is_in_message;
	/* A field of several lines is exported as its length, in eight bytes, and then its bytes. */
	unsigned length_bytes_left;
	uint64_t bytes_left;
};

enum journal_line {
	OTHER_FIELD,
	MESSAGE_LEFT_OUT, /* journalctl has not printed it, for its length or its bytes */
	MESSAGE_START,
	MESSAGE_REST,
	NO_FIELD, /* the line is no part of such an entry */
};

/* Cuts a message's line down to its text. `length` is that of the line as it came. */
enum journal_line read_journal_line(struct journal_reader *reader, struct line *line, size_t length);

/* Checked reading of a file under search/. */
#pragma once

#include "schema/search_files.h"

struct word_file {
	int descriptor;
	uint64_t number;      /* which names the file */
	uint64_t page_number; /* of `page`; UINT64_MAX while it holds none */
	uint8_t page[WORD_PAGE_SIZE];
};

/* `folder` is the database's. Close the file even after a failure. */
bool word_file_open(const char *folder, uint64_t number, struct word_file *file);
void word_file_close(struct word_file *file);
/* `position` counts words from 0. */
bool word_at(struct word_file *file, uint64_t position, uint64_t *word);
/* Finds the first word of at least `value` among the sorted words from `start` up to `end`, or else `end`. */
bool find_word(struct word_file *file, uint64_t start, uint64_t end, uint64_t value, uint64_t *position);

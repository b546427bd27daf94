/* Writing a file under search/, in the form that schema/search_files.h gives. */
#pragma once

#include "build-db/catalog/store.h"
#include "schema/search_files.h"

struct word_writer {
	const struct store *store;
	uint64_t number;
	char *draft;
	int descriptor;
	int error; /* errno of the first failure */
	uint64_t word_count;
	text pages; /* not yet written; the last may be unfinished */
};

/* To be freed. */
char *search_file_path(const struct store *store, uint64_t number);
/* Whether the file is there, with the size of so many words. */
bool has_search_file(const struct store *store, uint64_t number, uint64_t word_count);

/* A failure shows when the file is finished. */
void word_writer_init(struct word_writer *writer, const struct store *store, uint64_t number);
void put_word(struct word_writer *writer, uint64_t word);
/* Syncs the file, and puts it in its place. */
bool word_writer_finish(struct word_writer *writer);
void word_writer_deinit(struct word_writer *writer);
#define auto_word_writer CLEANUP(word_writer_deinit)

#include "build-db/catalog/word_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/files.h"

#define WRITE_SIZE (256U << 10)

char *search_file_path(const struct store *store, uint64_t number)
{
	return must_format("%s/" SEARCH_FOLDER "/" SEARCH_FILE_FORMAT, store->folder, number);
}

bool has_search_file(const struct store *store, uint64_t number, uint64_t word_count)
{
	auto_free char *path = search_file_path(store, number);
	struct stat status;

	return stat(path, &status) == 0 &&
	       (uint64_t)status.st_size == align_up(word_count, WORDS_PER_PAGE) / WORDS_PER_PAGE * WORD_PAGE_SIZE;
}

void word_writer_init(struct word_writer *writer, const struct store *store, uint64_t number)
{
	*writer = (struct word_writer){ store, number, must_format("%s/draft" SEARCH_SUFFIX, store->scratch) };
	writer->descriptor = open(writer->draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
	writer->error = writer->descriptor < 0 ? errno : 0;
}

static void write_pages(struct word_writer *writer)
{
	if (!writer->error && !write_fully(writer->descriptor, writer->pages.items, writer->pages.count))
		writer->error = errno;
	writer->pages.count = 0;
}

static void append(text *pages, uint64_t word)
{
	uint8_t bytes[WORD_SIZE];

	store_integer(bytes, WORD_SIZE, false, word);
	put_bytes(pages, bytes, WORD_SIZE);
}

void put_word(struct word_writer *writer, uint64_t word)
{
	text *pages = &writer->pages;

	append(pages, word);
	if (++writer->word_count % WORDS_PER_PAGE)
		return;

	const uint8_t *page = (const uint8_t *)pages->items + pages->count - (WORD_PAGE_SIZE - WORD_SIZE);

	append(pages, word_page_checksum(page, writer->number, writer->word_count / WORDS_PER_PAGE - 1));
	if (pages->count >= WRITE_SIZE)
		write_pages(writer);
}

bool word_writer_finish(struct word_writer *writer)
{
	auto_free char *folder = must_format("%s/" SEARCH_FOLDER, writer->store->folder);
	auto_free char *path = search_file_path(writer->store, writer->number);

	while (writer->word_count % WORDS_PER_PAGE)
		put_word(writer, 0);
	write_pages(writer);
	errno = writer->error;
	return (!writer->error && fsync(writer->descriptor) == 0 && make_folder(folder) &&
		rename(writer->draft, path) == 0) ||
	       fail_errno("cannot write %s", path);
}

void word_writer_deinit(struct word_writer *writer)
{
	cleanup_descriptor(&writer->descriptor);
	unlink(writer->draft);
	free(writer->draft);
	text_free(&writer->pages);
}

#include "query/lib/word_file.h"

#include <fcntl.h>
#include <limits.h>

#include "common/bytes.h"
#include "common/error.h"

bool word_file_open(const char *folder, uint64_t number, struct word_file *file)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" SEARCH_FOLDER "/" SEARCH_FILE_FORMAT, folder, number);
	file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	file->number = number;
	file->page_number = UINT64_MAX;
	return file->descriptor >= 0 || fail_errno("cannot open " SEARCH_FOLDER "/" SEARCH_FILE_FORMAT, number);
}

void word_file_close(struct word_file *file)
{
	cleanup_descriptor(&file->descriptor);
	file->descriptor = -1;
}

static bool load_page(struct word_file *file, uint64_t page_number)
{
	ssize_t size = pread(file->descriptor, file->page, WORD_PAGE_SIZE, (off_t)(page_number * WORD_PAGE_SIZE));

	file->page_number = UINT64_MAX;
	if (size < 0)
		return fail_errno("cannot read " SEARCH_FOLDER "/" SEARCH_FILE_FORMAT, file->number);
	if (size != WORD_PAGE_SIZE || load_le64(file->page + WORD_PAGE_SIZE - WORD_SIZE) !=
					      word_page_checksum(file->page, file->number, page_number))
		return fail(SEARCH_FOLDER "/" SEARCH_FILE_FORMAT " is damaged or cut short", file->number);
	file->page_number = page_number;
	return true;
}

bool word_at(struct word_file *file, uint64_t position, uint64_t *word)
{
	if (position / WORDS_PER_PAGE != file->page_number && !load_page(file, position / WORDS_PER_PAGE))
		return false;
	*word = load_le64(file->page + position % WORDS_PER_PAGE * WORD_SIZE);
	return true;
}

bool find_word(struct word_file *file, uint64_t start, uint64_t end, uint64_t value, uint64_t *position)
{
	while (start < end) {
		uint64_t middle = start + (end - start) / 2;
		uint64_t word;

		if (!word_at(file, middle, &word))
			return false;
		if (word < value)
			start = middle + 1;
		else
			end = middle;
	}
	*position = start;
	return true;
}

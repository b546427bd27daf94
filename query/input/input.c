#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "common/bounds.h"
#include "common/error.h"
#include "common/files.h"
#include "query/dump/scratch.h"
#include "query/input/layer.h"

bool end_early(struct input *input, const char *problem)
{
	input->problem = must_copy(problem);
	return false;
}

static bool produce_from_file(struct input *input)
{
	ssize_t size = TEMP_FAILURE_RETRY(
		read(input->descriptor, text_room(&input->bytes, INPUT_BLOCK_SIZE), INPUT_BLOCK_SIZE));

	if (size < 0) {
		error_set(errno, "cannot read it");
		return end_early(input, error_message());
	}
	input->bytes.count += (size_t)size;
	return size;
}

bool input_read_ahead(struct input *input)
{
	if (input->used == input->bytes.count)
		input->used = input->bytes.count = 0;

	size_t before = input->bytes.count;

	while (input->produce && input->bytes.count == before)
		if (!input->produce(input))
			input->produce = NULL;
	text_string(&input->bytes);
	input->size += input->bytes.count - before;
	return input->bytes.count > before;
}

static struct span take_up_to(struct input *input, size_t size)
{
	if (input->used == input->bytes.count)
		input_read_ahead(input);

	struct span bytes = unread_bytes(input);

	input->used += bytes.length = min_u64(bytes.length, size);
	return bytes;
}

struct span input_take(struct input *input)
{
	return take_up_to(input, INPUT_BLOCK_SIZE);
}

size_t input_read(struct input *input, void *buffer, size_t size)
{
	struct span bytes = take_up_to(input, size);

	memcpy(buffer, bytes.start, bytes.length);
	return bytes.length;
}

bool has_paused(const struct input *input, int milliseconds)
{
	return input->produce == produce_from_file &&
	       poll(&(struct pollfd){ .fd = input->descriptor, .events = POLLIN }, 1, milliseconds) <= 0;
}

bool input_is_ready(const struct input *input, int milliseconds)
{
	return input->used < input->bytes.count || !has_paused(input, milliseconds);
}

/* The trouble that is nearest to the file has caused the others. */
const char *input_problem(const struct input *input)
{
	const char *problem = NULL;

	for (; input; input = input->packed)
		problem = input->problem ?: problem;
	return problem;
}

bool input_open(struct input *input, const char *path)
{
	*input = (struct input){ .descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO),
				 .produce = produce_from_file };
	if (input->descriptor < 0)
		return fail_errno("cannot read it");
	for (unsigned depth = 0; depth <= MAX_ARCHIVE_NESTING; depth++) {
		layer_opener *open_layer = NULL;

		if (!identify(input, &open_layer))
			return false;
		if (!open_layer)
			return true;

		struct input *packed = memcpy(must_allocate(1, sizeof(*input)), input, sizeof(*input));

		*input = (struct input){ .descriptor = -1, .packed = packed };
		if (!open_layer(input))
			return false;
	}
	return fail("it is packed more than %u times over, which is the limit", MAX_ARCHIVE_NESTING);
}

struct input input_of_text(text *log)
{
	struct input input = { .kind = INPUT_LOG, .descriptor = -1, .bytes = *log };

	*log = (text){ 0 };
	return input;
}

void input_close(struct input *input) // NOLINT(misc-no-recursion): MAX_ARCHIVE_NESTING
{
	if (input->release)
		input->release(input->state);
	if (input->packed)
		input_close(input->packed);
	cleanup_descriptor(&input->descriptor);
	text_free(&input->bytes);
	free(input->packed);
	free(input->problem);
}

/* Zeros take no room in the copy. */
static bool copy_sparsely(struct input *input, int copy)
{
	const struct input *file = input;
	uint64_t size = 0;
	uint64_t stored = 0;

	while (file->packed)
		file = file->packed;
	for (struct span bytes; (bytes = input_take(input)).length; size += bytes.length) {
		bool is_zero = !*bytes.start && memcmp(bytes.start, bytes.start + 1, bytes.length - 1) == 0;

		stored += is_zero ? 0 : bytes.length;
		if (size > MAX_UNPACKED_DUMP_SIZE ||
		    (stored > MAX_UNPACKED_SIZE && !is_within_expansion(file->size, stored)))
			return fail("it unpacks to more than the limit; unpack it yourself first");
		if (!is_zero &&
		    (lseek(copy, (off_t)size, SEEK_SET) < 0 || !write_fully(copy, bytes.start, bytes.length)))
			return fail_errno("cannot write in %s", temporary_folder());
	}
	return ftruncate(copy, (off_t)size) == 0 || fail_errno("cannot write in %s", temporary_folder());
}

int input_file(struct input *input)
{
	if (!input->packed && lseek(input->descriptor, 0, SEEK_CUR) >= 0)
		return input->descriptor;

	int copy = create_scratch_file();

	if (copy < 0 || !copy_sparsely(input, copy)) {
		if (error_number())
			error_prefix("copying it (TMPDIR names another place)");
		cleanup_descriptor(&copy);
	}
	cleanup_descriptor(&input->descriptor);
	return input->descriptor = copy;
}

bool is_dump_file(const char *path)
{
	auto_input struct input input = { .descriptor = -1 };
	struct stat status;

	/* Opening a named pipe and closing it again would end its writer. */
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && input_open(&input, path) &&
	       input.kind != INPUT_LOG;
}

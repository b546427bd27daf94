#include "query/cause/code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "query/lib/witness.h"

#define MAX_FUNCTION_SIZE (64U << 10)
/* Bytes that start in the middle of an x86 instruction mostly fall into step within so many. */
#define UNSURE_BYTES 8
/* A hash has one byte, so several blocks must fit. */
#define CHECKED_MARGIN (2ULL * CODE_BLOCK_SIZE)

static bool decode(const struct fault *fault, const uint8_t *bytes, size_t size, uint64_t key, struct code *code)
{
	static step_decoder *const decoders[ARCH_COUNT] = {
		[ARCH_X86_64] = decode_x86_64_steps, [ARCH_AARCH64] = decode_aarch64_steps
	};
	uint64_t address = fault->key + fault->bias;

	code->steps.count = 0;
	if (decoders[fault->architecture->id])
		decoders[fault->architecture->id](bytes, size, key + fault->bias, &code->steps);
	vector_each (step, &code->steps)
		if (address - step->address < (fault->has_jumped ? step->size : 1)) {
			code->fault = (size_t)(step - code->steps.items);
			return true;
		}
	return false;
}

/* `key` and `size` are whole blocks. */
static bool read_from_file(const struct fault *fault, uint64_t key, uint8_t *bytes, size_t size)
{
	struct segment_info segment;
	struct space_hit hit;
	struct stat status;

	if (index_kind(fault->index) != KIND_BINARY || !fault->scene->space ||
	    space_find(fault->scene->space, fault->key + fault->bias, &hit) != SYMQ_FOUND ||
	    *hit.mapping->image->name != '/' || stat(hit.mapping->image->name, &status) != 0 ||
	    !S_ISREG(status.st_mode))
		return false;

	auto_close int file = open(hit.mapping->image->name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	for (uint32_t number = 1;
	     number <= index_segment_count(fault->index) && index_segment(fault->index, number, &segment); number++)
		if (fault->key - segment.address < segment.file_size)
			return pread(file, bytes, size, (off_t)(segment.file_offset + key - segment.address)) ==
				       (ssize_t)size &&
			       check_code_bytes(fault->index, key, bytes, size) == VERDICT_FITS;
	return false;
}

static bool read_whole(const struct fault *fault, struct code *code)
{
	if (!fault->answer || !fault->has_bias || !fault->scene->machine.read || fault->symbol_size > MAX_FUNCTION_SIZE)
		return false;

	uint64_t first = (fault->symbol_key & -(uint64_t)CODE_BLOCK_SIZE) - CHECKED_MARGIN;
	size_t before = fault->symbol_key - first;
	size_t size = align_up(before + fault->symbol_size, CODE_BLOCK_SIZE);
	auto_free uint8_t *bytes = must_allocate(size, 1);

	if ((!memory_read(&fault->scene->machine, fault->symbol_key + fault->bias, bytes + before,
			  fault->symbol_size) &&
	     !read_from_file(fault, first, bytes, size)) ||
	    !decode(fault, bytes + before, fault->symbol_size, fault->symbol_key, code))
		return false;

	const struct step *last = vector_last(&code->steps);

	code->is_whole = last->address + last->size == fault->symbol_key + fault->bias + fault->symbol_size;
	return true;
}

static void drop_steps_before(struct code *code, uint64_t address)
{
	size_t count = 0;

	while (count < code->fault && (int64_t)(code->steps.items[count].address - address) < 0)
		count++;
	code->steps.count -= count;
	code->fault -= count;
	memmove(code->steps.items, code->steps.items + count, code->steps.count * sizeof(*code->steps.items));
}

bool read_code(const struct fault *fault, struct code *code)
{
	const struct faulting_code *logged = &fault->scene->crash->code;
	uint64_t into_symbol = fault->answer ? fault->key - fault->symbol_key : UINT64_MAX;

	if (read_whole(fault, code))
		return true;
	if (fault->has_jumped || logged->fault >= logged->size)
		return false;
	for (size_t start = logged->fault - min_u64(logged->fault, into_symbol); start <= logged->fault; start++) {
		uint64_t key = fault->key - (logged->fault - start);

		if (!decode(fault, logged->bytes + start, logged->size - start, key, code))
			continue;
		if (logged->fault - start != into_symbol && fault->architecture->instruction_alignment == 1)
			drop_steps_before(code, key + fault->bias + UNSURE_BYTES);
		return true;
	}
	return false;
}

#include "query/core/last_words.h"

#include "query/core/culprit.h"
#include "query/lib/lookup.h"

#define MAX_MESSAGE_LENGTH 4096
/* How far the runtime's frames reach from the top of a stack, through a program's own handlers. */
#define RUNTIME_FRAMES 64

/* The Itanium C++ ABI on 64-bit machines. Offsets count from an exception's `_Unwind_Exception`. */
#define GNU_EXCEPTION_CLASS 0x474e5543432b2b00  /* "GNUCC++" */
#define LLVM_EXCEPTION_CLASS 0x434c4e47432b2b00 /* "CLNGC++" */
#define TYPE_BEFORE_UNWIND_HEADER 80
#define UNWIND_HEADER_SIZE 32
#define LLVM_EXTRA_HEADER_SIZE 16

#define MAX_TLS_MODULES 256
/* The C++ runtime has only a few thread-local variables, but a program that has it linked in may have many. */
#define LIBRARY_TLS_SIZE 32
#define PROGRAM_TLS_SIZE 4096

/* Each variable points to a text, or to this many bytes before one. */
static const struct {
	const char *name;
	unsigned offset;
} message_variables[] = { { "__abort_msg", 4 }, { "__glib_assert_msg", 0 } };

static char *read_message(const struct machine *memory, uint64_t variable, unsigned offset)
{
	char message[MAX_MESSAGE_LENGTH];
	uint64_t address;

	if (!memory_word(memory, variable, &address) || !address ||
	    !memory_string(memory, address + offset, message, sizeof(message)))
		return NULL;

	size_t length = strlen(message);

	while (length && isspace((unsigned char)message[length - 1]))
		length--;
	return length ? must_copy_part(message, length) : NULL;
}

static char *read_abort_message(const struct machine *memory, struct symq_space *space, const struct location *frame)
{
	struct symbol_info symbol;
	struct space_hit hit;
	char *message = NULL;

	if (space_find(space, frame->address - 1, &hit) < 0 || !hit.placement || hit.is_ambiguous)
		return NULL;
	array_each (variable, message_variables)
		if (!message && only_symbol_named(hit.placement->target->index, variable->name, &symbol) == SYMQ_FOUND)
			message = read_message(memory, hit.placement->bias + symbol.key, variable->offset);
	return message;
}

/* The `std::type_info` of the exception whose `_Unwind_Exception` lies at that address; 0 if none does. */
static uint64_t exception_type(const struct machine *memory, uint64_t header)
{
	uint64_t class;
	uint64_t type;

	if (word_size(memory) != 8 || !memory_word(memory, header, &class) ||
	    ((class & ~1ULL) != GNU_EXCEPTION_CLASS && (class & ~1ULL) != LLVM_EXCEPTION_CLASS) ||
	    !memory_word(memory, header - TYPE_BEFORE_UNWIND_HEADER, &type))
		return 0;
	/* One that std::rethrow_exception() has thrown holds the first one's object in place of its type. */
	if (class == GNU_EXCEPTION_CLASS + 1 &&
	    !memory_word(memory, type - UNWIND_HEADER_SIZE - TYPE_BEFORE_UNWIND_HEADER, &type))
		return 0;
	return type;
}

static uint64_t find_in_tls_block(const struct machine *memory, uint64_t block, unsigned size)
{
	uint64_t type = 0;
	uint64_t exception;

	for (unsigned at = 0; !type && at < size && memory_word(memory, block + at, &exception); at += 8)
		type = exception_type(memory, exception + TYPE_BEFORE_UNWIND_HEADER)
			       ?: exception_type(memory,
						 exception + TYPE_BEFORE_UNWIND_HEADER + LLVM_EXTRA_HEADER_SIZE);
	return type;
}

/* The runtime keeps the present exception in a thread-local variable without a symbol. glibc lists each object's. */
static uint64_t find_in_tls(const struct machine *memory, uint64_t thread_pointer)
{
	uint64_t type = 0;
	uint64_t vector;
	uint64_t count;
	uint64_t block;

	if (!memory_word(memory, thread_pointer + (memory->architecture->id == ARCH_X86_64 ? 8 : 0), &vector) ||
	    !memory_word(memory, vector - 16, &count))
		return 0;
	for (uint64_t module = min_u64(count, MAX_TLS_MODULES); module && !type; module--)
		if (memory_word(memory, vector + 16 * module, &block))
			type = find_in_tls_block(memory, block, module == 1 ? PROGRAM_TLS_SIZE : LIBRARY_TLS_SIZE);
	return type;
}

/* Where a core has no thread pointer: the function that threw still has the exception in a register. */
static uint64_t find_in_registers(const struct machine *memory, const struct location *frame)
{
	struct symq_registers registers = frame_registers(frame->state);
	uint64_t type = 0;

	for (unsigned number = 0; number < REGISTER_COUNT && !type; number++)
		if (register_is_known(&registers, number))
			type = exception_type(memory, registers.values[number]);
	return type;
}

static char *describe_exception(struct symq_space *space, uint64_t type, bool is_uncaught)
{
	const char *(*demangle)(const char *name) = space->scope->targets->services.demangle;
	const char *what = is_uncaught ? "uncaught exception" : "aborted while handling an exception";
	const char *name = NULL;
	struct space_hit hit;

	if (demangle && space_find(space, type, &hit) == SYMQ_FOUND && !hit.location.offset)
		name = demangle(hit.location.symbol);
	if (name && scan_literal(&name, "typeinfo for "))
		return must_format("%s of type %s", what, name);
	return must_format("%s of a type that no indexed symbol names", what);
}

char *read_last_words(const struct core_file *file, struct symq_space *space, const struct status_note *thread,
		      const struct stack *stack)
{
	const struct machine *memory = &file->machine;
	uint64_t type = thread->thread_pointer ? find_in_tls(memory, thread->thread_pointer) : 0;
	bool is_uncaught = false;

	for (size_t i = 0; i < min_u64(stack->locations.count, RUNTIME_FRAMES); i++) {
		const struct location *frame = &stack->locations.items[i];
		const char *name = or_empty(frame_symbol(space, frame));
		char *message = read_abort_message(memory, space, frame);
		bool throws = equal(name, "__cxa_throw") || starts_with(name, "_ZSt17rethrow_exception");

		if (message)
			return message;
		if (throws && !type)
			type = find_in_registers(memory, frame);
		is_uncaught |= throws || equal(name, "_ZSt9terminatev") || equal(name, "__gxx_personality_v0");
	}
	return type ? describe_exception(space, type, is_uncaught) : NULL;
}

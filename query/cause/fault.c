#include "query/cause/fault.h"

#include "query/lib/cold/calls.h"
#include "query/output/details.h"

const char *printed_symbol(const struct symq_index *index, const struct symq_location *location, uint64_t *offset)
{
	struct kernel_symbol_offset printed = { location->symbol, location->offset };

	if (location_kernel_symbol(location))
		location_as_kernel(index, location, &printed);
	*offset = printed.offset;
	return printed.name;
}

unsigned register_of_thunk(const struct architecture *architecture, const char *name)
{
	if (!starts_with(or_empty(name), "__x86_indirect_") && !starts_with(or_empty(name), "__llvm_retpoline_"))
		return REGISTER_NONE;
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (equal(or_empty(architecture->register_names[number]), strrchr(name, '_') + 1))
			return number;
	/* The first of them, for rax, goes by the name of them all. */
	return ends_with(name, "_array") ? 0 : REGISTER_NONE;
}

static const struct answer *certain_answer(const struct location *location)
{
	const struct resolution *resolution = location->resolution;
	const struct answer *answer = resolution->answers.list.items;

	return resolution->answers.list.count == 1 && !resolution->error && is_found(answer) &&
			       !location->is_unreliable && !resolution->is_beyond_checked_code &&
			       !is_shared_code(answer)
		       ? answer
		       : NULL;
}

static void take_place(struct fault *fault, const struct location *location)
{
	const struct answer *answer = certain_answer(location);

	fault->location = location;
	fault->answer = NULL;
	if (!answer || !equal(answer->target->entry.arch, fault->architecture->name) ||
	    !location_key(answer->target->index, &answer->location, &fault->key))
		return;
	fault->answer = answer;
	fault->index = answer->target->index;
	fault->symbol_key = fault->key - answer->location.offset;
	fault->symbol_size = answer->location.size;
	fault->has_bias = location->has_address;
	fault->bias = fault->has_bias ? location->address - answer->is_return - fault->key : 0;
	if (find_function_record(fault->index, fault->key, &fault->function) != SYMQ_FOUND)
		fault->function.index = NULL;
}

/* The function that was called has gone on by its only tail call, which must be one through a pointer. */
static bool move_to_tail_call(struct fault *fault, uint64_t entry)
{
	struct described_call call;
	struct described_call other;
	struct symq_location place;

	if (find_function_record(fault->index, entry, &fault->function) != SYMQ_FOUND ||
	    !fault->function.has_all_tail_calls)
		return false;

	struct call_cursor calls = calls_of(&fault->function);

	if (next_call(&calls, true, &call) != SYMQ_FOUND || call.target_kind == TARGET_KEY ||
	    call.target_kind == TARGET_NAME || next_call(&calls, true, &other) != SYMQ_ABSENT ||
	    lookup_key(fault->index, call.key, &place) != SYMQ_FOUND)
		return false;
	/* A module's sections lie apart. */
	if (!index_is_linked(fault->index) && location_section(&place) != location_section(&fault->answer->location))
		return false;
	fault->key = call.key;
	fault->symbol_key = call.key - place.offset;
	fault->symbol_size = place.size;
	return true;
}

/* A call has changed no register but the stack pointer or the link register. */
static bool move_to_call(struct fault *fault, const struct location *caller, bool is_from_thunk)
{
	const struct architecture *architecture = fault->architecture;
	struct described_call call;

	take_place(fault, caller);
	fault->has_jumped = true;
	if (!fault->answer || !fault->function.index || caller->role != ROLE_RETURN)
		return false;
	fault->registers.known &=
		~register_bit(is_from_thunk ? architecture->stack_pointer : architecture->link_register);
	if (find_call(&fault->function, fault->key + 1, &call) == SYMQ_FOUND && call.target_kind != TARGET_UNKNOWN &&
	    call.target_kind != TARGET_COMPUTED)
		return call.target_kind == TARGET_KEY && move_to_tail_call(fault, call.target_key);
	if (architecture->link_register == REGISTER_NONE)
		fault->registers.values[architecture->stack_pointer] += architecture->address_size;
	/* At a call's last byte, gcc already takes the registers for lost. */
	fault->key--;
	return true;
}

/* A kernel's title has the address, and so has its line about a process. */
static void read_title(struct fault *fault, const char *title)
{
	static const char *const leads[] = { "dereference, address: ", "page fault for address: ",
					     "at virtual address ",    "dereference at ",
					     "paging request at ",     "segfault at " };

	array_each (lead, leads) {
		const char *number = strstr(title, *lead);

		number = number ? skip_blanks(number + strlen(*lead)) : NULL;
		if (number && !fault->has_bad_address)
			fault->has_bad_address =
				scan_hex(&number, &fault->bad_address) || starts_with(number, "(null)");
	}
	/* qemu-user's cores, and x86's general protection faults, have no address. */
	fault->is_memory_fault =
		fault->has_bad_address || strstr(title, "general protection") || strstr(title, "stack segment") ||
		((starts_with(title, "SIGSEGV") || starts_with(title, "SIGBUS")) && !strstr(title, "sent by"));
}

bool is_unmapped(const struct fault *fault, uint64_t address)
{
	const struct scene *scene = fault->scene;
	struct space_hit hit;
	uint8_t byte;

	return address < SMALLEST_PAGE || is_impossible_address(fault, address) ||
	       (scene->crash->kind == CRASH_IN_CORE && space_find(scene->space, address, &hit) == SYMQ_ABSENT &&
		!hit.mapping && !memory_read(&scene->machine, address, &byte, 1));
}

bool find_fault(const struct scene *scene, struct fault *fault)
{
	const struct crash *crash = scene->crash;
	const struct stack *stack = crash->stacks.items;

	*fault = (struct fault){ scene, scene->machine.architecture, .bad_address = crash->fault_address,
				 .has_bad_address = crash->has_fault_address };
	if (!fault->architecture || !crash->stacks.count || !stack->is_crashed || !stack->locations.count)
		return false;

	const struct location *stopped = stack->locations.items;

	vector_each (location, &stack->locations) {
		const struct answer *answer = certain_answer(location);

		stopped = location->has_faulted ? location : stopped;
		if (answer && index_kind(answer->target->index) == KIND_KERNEL)
			fault->kernel = answer->target->index;
	}
	if (stopped->resolution->is_return || stopped->is_moved_back)
		return false;
	read_title(fault, or_empty(crash->title));
	if (stopped->state)
		fault->registers = frame_registers(stopped->state);
	else
		add_logged_registers(scene, &fault->registers);
	take_place(fault, stopped);

	uint64_t offset;
	unsigned thunk = register_of_thunk(
		fault->architecture,
		fault->answer ? printed_symbol(fault->index, &fault->answer->location, &offset) : NULL);
	bool has_caller = stopped < vector_last(&stack->locations) && scene->machine.read;

	if (has_caller && fault->is_memory_fault && register_is_known(&fault->registers, thunk) &&
	    is_impossible_address(fault, fault->registers.values[thunk])) {
		fault->bad_address = fault->registers.values[thunk];
		return move_to_call(fault, stopped + 1, true);
	}
	if (!fault->is_memory_fault || !stopped->has_address ||
	    (fault->has_bad_address ? stopped->address != fault->bad_address : !is_unmapped(fault, stopped->address)))
		return true;
	fault->bad_address = stopped->address;
	return has_caller && move_to_call(fault, stopped + 1, false);
}

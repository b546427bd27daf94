/* Tracers divert returns and copy code. The kernel keeps lists of both, by which its own unwinder sees through them. */
#include "query/vmcore/frames.h"

/* The size of a task's stack of diverted returns since Linux 6.11. It was smaller before. */
#define GRAPH_STACK_SIZE 4096
#define MAX_LIST_STEPS 256
#define FTRACE_SAVES_REGISTERS 4

/*
 * Entries had one size, and since 6.11 have other data between them, so the stack is searched by words. The lowest
 * entry for a slot has the real address; any above it are from tail calls, or stale.
 */
static bool find_graph_return(const struct kernel_walk *walk, uint64_t slot, uint64_t *address)
{
	const struct kernel *kernel = walk->kernel;
	unsigned word = word_size(kernel->memory);
	uint64_t start;
	uint64_t value;

	if (!read_field(kernel, walk->task, "task_struct.ret_stack", &start))
		return false;
	for (uint64_t entry = start; entry - start < GRAPH_STACK_SIZE; entry += word) {
		if (!read_field(kernel, entry, "ftrace_ret_stack.retp", &value))
			return false;
		if (value != slot)
			continue;
		/* On arm64, the member before the slot has the same value. */
		if (read_field(kernel, entry + word, "ftrace_ret_stack.retp", &value) && value == slot)
			entry += word;
		return read_field(kernel, entry, "ftrace_ret_stack.ret", address);
	}
	return false;
}

/* A task's probes are listed innermost first, as its frames are. A second probe on one function is stepped over. */
static bool find_probe_return(struct kernel_walk *walk, uint64_t *address)
{
	const struct kernel *kernel = walk->kernel;
	bool is_rethook = kernel_has(kernel, "task_struct.rethooks");
	const char *list = is_rethook ? "task_struct.rethooks" : "task_struct.kretprobe_instances";
	uint64_t link = offset_of_field(kernel, is_rethook ? "rethook_node.llist" : "kretprobe_instance.llist");
	uint64_t node = walk->probe ?: walk->task + offset_of_field(kernel, list);

	for (int step = 0; step < MAX_LIST_STEPS; step++) {
		if (!kernel_has(kernel, list) || !memory_word(kernel->memory, node, &node) || !node ||
		    !read_field(kernel, node - link,
				is_rethook ? "rethook_node.ret_addr" : "kretprobe_instance.ret_addr", address))
			return false;
		walk->probe = node;
		if (*address != walk->landmarks.probe_return)
			return true;
	}
	return false;
}

void restore_return_address(struct kernel_walk *walk, struct symq_registers *registers)
{
	uint64_t address;

	/* Both may have diverted one return, in either order. */
	for (int round = 0; round < 2 && walk->task && registers->pc; round++) {
		if (registers->pc == walk->landmarks.graph_return
			    ? find_graph_return(walk, walk->frames->return_slot(registers), &address)
			    : registers->pc == walk->landmarks.probe_return && find_probe_return(walk, &address))
			registers->pc = strip_signature(walk->kernel->memory, address);
	}
}

bool find_ftrace_original(const struct kernel *kernel, uint64_t address, uint64_t *original)
{
	uint64_t tracer;
	uint64_t start;
	uint64_t size;
	uint64_t flags;

	if (!kernel_variable(kernel, "ftrace_ops_list", word_size(kernel->memory), &tracer))
		return false;
	for (int step = 0; step < MAX_LIST_STEPS && tracer; step++) {
		if (!read_field(kernel, tracer, "ftrace_ops.trampoline", &start) ||
		    !read_field(kernel, tracer, "ftrace_ops.trampoline_size", &size) ||
		    !read_field(kernel, tracer, "ftrace_ops.flags", &flags))
			return false;
		if (address - start < size) {
			if (!kernel_symbol(kernel,
					   flags & FTRACE_SAVES_REGISTERS ? "ftrace_regs_caller" : "ftrace_caller",
					   original))
				return false;
			*original += address - start;
			return true;
		}
		if (!read_field(kernel, tracer, "ftrace_ops.next", &tracer))
			return false;
	}
	return false;
}

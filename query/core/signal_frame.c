/*
 * Most kernels fill in a frame's siginfo only for a handler with SA_SIGINFO, and leave stale bytes otherwise. The trap
 * number and the fault's address are those of the thread's latest fault, however old. So each is checked by the other.
 */
#include "query/core/signal_frame.h"

#include <signal.h>

#include "query/core/fatal_signal.h"
#include "query/lib/saved_registers.h"

#define NO_INFO UINT16_MAX
#define INFO_SIZE 128
#define USED_INFO_SIZE 32
#define LAST_SIGNAL 64
/* With the largest vector registers. */
#define MAX_FRAME_SIZE (16U << 10)
/* An alternate stack is a small mapping, a variable or an early part of the heap. */
#define MAX_SEARCHED_MAPPING (4U << 20)
#define MAX_SEARCHED_BYTES (64U << 20)

/* It follows the record of the floating-point registers, if the thread has ever faulted. */
#define AARCH64_SYNDROME_RECORD 1120
#define AARCH64_SYNDROME_MAGIC 0x45535201
#define X86_PAGE_FAULT 14
#define X86_PAGE_WAS_PRESENT 1
#define X86_PAGE_WAS_WRITTEN 2
#define X86_PAGE_WAS_RUN 16

/* Offsets from the stack pointer in the trampoline; 0 for what a frame lacks. */
static const struct frame_layout {
	enum architecture_id architecture;
	uint16_t info, registers, pc, fault_address;
	uint16_t flags, trap, error; /* x86's */
} layouts[] = {
	{ ARCH_X86_64, 304, 40, 168, 216, 176, 200, 192 },
	{ ARCH_I386, 12, 160, 216, 244, 224, 208, 212 },
	{ ARCH_I386, NO_INFO, 4, 60, 88, 68, 52, 56 },
	{ ARCH_AARCH64, 0, 312, 568, 304 },
	{ ARCH_ARM, 0, 160, 220, 228 },
	{ ARCH_ARM, NO_INFO, 32, 92, 100 },
	{ ARCH_S390X, 168, 336, 344 },
	{ ARCH_RISCV64, 0, 304, 304 },
	{ ARCH_RISCV32, 0, 288, 288 },
};

static uint64_t word_at(const struct core_file *file, uint64_t address)
{
	uint64_t word;

	return memory_word(&file->machine, address, &word) ? word : 0;
}

/* Its number is 0 unless the bytes can be a siginfo. */
static struct fatal_signal read_info(const struct core_file *file, const struct frame_layout *layout, uint64_t frame)
{
	static const uint8_t zeros[INFO_SIZE - USED_INFO_SIZE];
	uint8_t bytes[INFO_SIZE];

	if (layout->info == NO_INFO || !core_read(file, frame + layout->info, bytes, sizeof(bytes)))
		return (struct fatal_signal){ 0 };

	struct fatal_signal signal = parse_signal_info(file->architecture, core_cursor(file, bytes, sizeof(bytes)));
	bool was_sent =
		(signal.code == SI_USER ? signal.sender != 0
					: signal.code == SI_KERNEL || (signal.code >= SI_TKILL && signal.code < 0)) &&
		memcmp(bytes + USED_INFO_SIZE, zeros, sizeof(zeros)) == 0;

	return signal.number > 0 && signal.number <= LAST_SIGNAL && (is_fault(&signal) || was_sent)
		       ? signal
		       : (struct fatal_signal){ 0 };
}

/* `access` is the permission that the instruction needed, or 0 if the page was there. */
static struct fatal_signal page_fault(const struct core_file *file, uint64_t address, uint32_t access)
{
	const struct program_header *mapping = core_segment(file, address);

	/* A page that allows the access, and yet cannot be had, lies past the end of its file. */
	if (mapping && mapping->flags & access)
		return (struct fatal_signal){ SIGBUS, true, BUS_ADRERR, .address = address };
	/* gcore does not list every mapping, so the code is left unsaid. */
	return (struct fatal_signal){ SIGSEGV, true, UNKNOWN_FAULT_CODE, .address = address };
}

static uint32_t x86_access(uint64_t error)
{
	if (error & X86_PAGE_WAS_PRESENT)
		return 0;
	return error & X86_PAGE_WAS_WRITTEN ? PF_W : error & X86_PAGE_WAS_RUN ? PF_X : PF_R;
}

/* By the trap, the signal that the kernel makes of it. Its number is 0 for a trap that is no fault. */
static struct fatal_signal x86_fault(const struct core_file *file, const struct frame_layout *layout, uint64_t frame,
				     uint64_t pc)
{
	static const struct fatal_signal traps[] = {
		[0] = { SIGFPE, true, FPE_INTDIV },
		[6] = { SIGILL, true, ILL_ILLOPN },
		[12] = { SIGBUS, true, SI_KERNEL },
		[13] = { SIGSEGV, true, SI_KERNEL },
		[16] = { SIGFPE },
		[17] = { SIGBUS },
		[19] = { SIGFPE },
	};
	uint64_t trap = word_at(file, frame + layout->trap);
	struct fatal_signal signal = { 0 };

	if (trap == X86_PAGE_FAULT)
		return page_fault(file, word_at(file, frame + layout->fault_address),
				  x86_access(word_at(file, frame + layout->error)));
	if (trap < ARRAY_COUNT(traps))
		signal = traps[trap];
	signal.address = pc;
	return signal;
}

static struct caught_signal read_x86_frame(const struct core_file *file, const struct frame_layout *layout,
					   uint64_t frame, uint64_t pc)
{
	struct fatal_signal info = read_info(file, layout, frame);
	struct fatal_signal fault = x86_fault(file, layout, frame, pc);
	bool agree = is_memory_fault(&fault) ? is_memory_fault(&info) && info.address == fault.address
					     : is_fault(&info) && info.number == fault.number;
	bool may_be_fault = word_at(file, frame + layout->flags) & X86_RESUME_FLAG;

	/* A breakpoint and a refused system call are reported after their instruction. */
	if ((may_be_fault && agree) || (is_fault(&info) && (info.number == SIGTRAP || info.number == SIGSYS)))
		return (struct caught_signal){ ORIGIN_FAULT, info };
	/* The trap of a thread that has never faulted is 0, as for a division. */
	if (may_be_fault && word_at(file, frame + layout->trap) && fault.number)
		return (struct caught_signal){ ORIGIN_FAULT, fault };
	if (info.number && !is_fault(&info))
		return (struct caught_signal){ ORIGIN_SENT, info };
	/* qemu-user sets no flag. */
	if (agree)
		return (struct caught_signal){ ORIGIN_FAULT, info };
	return (struct caught_signal){ may_be_fault ? ORIGIN_UNKNOWN : ORIGIN_SENT };
}

/* An instruction or data abort from user space, by the syndrome's class. */
static bool is_memory_abort(uint64_t syndrome)
{
	return (syndrome >> 26 & 0x3b) == 0x20;
}

static struct caught_signal read_frame(const struct core_file *file, const struct frame_layout *layout, uint64_t frame)
{
	struct fatal_signal info = read_info(file, layout, frame);
	uint64_t address = layout->fault_address ? word_at(file, frame + layout->fault_address) : info.address;

	/* AArch64 keeps a pointer's tag in only one of the two. */
	if (info.number && !(is_memory_fault(&info) && address && (info.address ^ address) << 8))
		return (struct caught_signal){ is_fault(&info) ? ORIGIN_FAULT : ORIGIN_SENT, info };
	/* A program that has survived an earlier fault has needed its siginfo for that. */
	if (address || (layout->architecture == ARCH_AARCH64 &&
			(uint32_t)word_at(file, frame + AARCH64_SYNDROME_RECORD) == AARCH64_SYNDROME_MAGIC &&
			is_memory_abort(word_at(file, frame + AARCH64_SYNDROME_RECORD + 8))))
		return (struct caught_signal){ ORIGIN_FAULT, page_fault(file, address, PF_W) };
	return (struct caught_signal){ ORIGIN_UNKNOWN };
}

bool read_signal_frame(const struct core_file *file, uint64_t frame, const struct symq_registers *stopped,
		       struct caught_signal *caught)
{
	unsigned stack_pointer = file->architecture->stack_pointer;
	struct symq_registers saved = { 0 };

	array_each (layout, layouts)
		if (layout->architecture == file->architecture->id &&
		    load_signal_registers(&file->machine, frame + layout->registers, &saved) &&
		    saved.pc == stopped->pc && saved.values[stack_pointer] == stopped->values[stack_pointer]) {
			*caught = layout->trap ? read_x86_frame(file, layout, frame, saved.pc)
					       : read_frame(file, layout, frame);
			return true;
		}
	return false;
}

/* Looks for the saved `pc` in a range of memory. */
static bool search(const struct core_file *file, uint64_t start, uint64_t size, const struct symq_registers *stopped,
		   struct caught_signal *caught)
{
	unsigned word = file->architecture->address_size;
	uint8_t bytes[SMALLEST_PAGE];
	uint64_t first = start & -SMALLEST_PAGE;

	for (uint64_t page = first; page - first < start - first + size; page += SMALLEST_PAGE) {
		if (!core_read(file, page, bytes, sizeof(bytes)))
			continue;
		for (unsigned at = 0; at < sizeof(bytes); at += word) {
			if (load_integer(bytes + at, word, file->architecture->is_big_endian) != stopped->pc)
				continue;
			array_each (layout, layouts)
				if (layout->architecture == file->architecture->id &&
				    read_signal_frame(file, page + at - layout->pc, stopped, caught))
					return true;
		}
	}
	return false;
}

bool read_spent_signal_frame(const struct core_file *file, const struct symq_registers *stopped, bool on_any_stack,
			     struct caught_signal *caught)
{
	uint64_t top = stopped->values[file->architecture->stack_pointer];
	uint64_t searched = 0;

	if (search(file, top - MAX_FRAME_SIZE, MAX_FRAME_SIZE, stopped, caught))
		return true;
	vector_each (segment, &file->memory)
		if (on_any_stack && segment->flags & PF_W && segment->file_size <= MAX_SEARCHED_MAPPING &&
		    (searched += segment->file_size) <= MAX_SEARCHED_BYTES &&
		    search(file, segment->address, segment->file_size, stopped, caught))
			return true;
	return false;
}

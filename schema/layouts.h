/* The layout of a kernel's table of structure offsets. docs/index-format.md is its specification. */
#pragma once

/* Rows are found by name, so the list below can change without a change of format. */
enum layout_column {
	LAYOUT_NAME,
	LAYOUT_OFFSET,
	LAYOUT_BYTES,
	LAYOUT_COLUMN_COUNT
};

/*
 * What a vmcore's reader needs: a structure's name, for its size, or the path to one of its members. A kernel has
 * only some of them. A version in a comment is the first that has the member.
 */
#define KERNEL_FIELDS(FIELD)                                                                                           \
	FIELD(TASK_LIST, "task_struct.tasks")                                                                          \
	FIELD(TASK_PID, "task_struct.pid")                                                                             \
	FIELD(TASK_NAME, "task_struct.comm")                                                                           \
	FIELD(TASK_STACK, "task_struct.stack")                                                                         \
	FIELD(TASK_ON_CPU, "task_struct.on_cpu")                                                                       \
	FIELD(TASK_SIGNAL, "task_struct.signal")                                                                       \
	FIELD(TASK_THREAD_NODE, "task_struct.thread_node")                                                             \
	FIELD(SIGNAL_THREADS, "signal_struct.thread_head")                                                             \
	FIELD(RUN_QUEUE_TASK, "rq.curr")                                                                               \
	/* x86-64 */                                                                                                   \
	FIELD(TASK_SAVED_SP, "task_struct.thread.sp")                                                                  \
	FIELD(SWITCH_FRAME_BP, "inactive_task_frame.bp")                                                               \
	FIELD(SWITCH_FRAME_PC, "inactive_task_frame.ret_addr")                                                         \
	/* arm64 */                                                                                                    \
	FIELD(TASK_CONTEXT_FP, "task_struct.thread.cpu_context.fp")                                                    \
	FIELD(TASK_CONTEXT_SP, "task_struct.thread.cpu_context.sp")                                                    \
	FIELD(TASK_CONTEXT_PC, "task_struct.thread.cpu_context.pc")                                                    \
	FIELD(PT_REGS, "pt_regs")                                                                                      \
	FIELD(PT_REGS_RECORD, "pt_regs.stackframe")                                                                    \
	FIELD(PT_REGS_RECORD_TYPE, "pt_regs.stackframe.type") /* 6.13 */                                               \
	/* Tracing */                                                                                                  \
	FIELD(TASK_GRAPH_STACK, "task_struct.ret_stack")                                                               \
	FIELD(GRAPH_RETURN, "ftrace_ret_stack.ret")                                                                    \
	FIELD(GRAPH_SLOT, "ftrace_ret_stack.retp")                                                                     \
	FIELD(TASK_KRETPROBES, "task_struct.kretprobe_instances") /* 5.11 */                                           \
	FIELD(KRETPROBE_LINK, "kretprobe_instance.llist")                                                              \
	FIELD(KRETPROBE_RETURN, "kretprobe_instance.ret_addr")                                                         \
	FIELD(TASK_RETHOOKS, "task_struct.rethooks") /* 5.18 */                                                        \
	FIELD(RETHOOK_LINK, "rethook_node.llist")                                                                      \
	FIELD(RETHOOK_RETURN, "rethook_node.ret_addr")                                                                 \
	FIELD(FTRACE_NEXT, "ftrace_ops.next")                                                                          \
	FIELD(FTRACE_FLAGS, "ftrace_ops.flags")                                                                        \
	FIELD(FTRACE_CODE, "ftrace_ops.trampoline")                                                                    \
	FIELD(FTRACE_CODE_SIZE, "ftrace_ops.trampoline_size")                                                          \
	/* Modules */                                                                                                  \
	FIELD(MODULE_LIST, "module.list")                                                                              \
	FIELD(MODULE_NAME, "module.name")                                                                              \
	FIELD(MODULE_CORE, "module.module_core")                                                                       \
	FIELD(MODULE_CORE_SIZE, "module.core_size")                                                                    \
	FIELD(MODULE_INIT, "module.module_init")                                                                       \
	FIELD(MODULE_INIT_SIZE, "module.init_size")                                                                    \
	FIELD(MODULE_CORE_LAYOUT, "module.core_layout") /* 4.5 */                                                      \
	FIELD(MODULE_INIT_LAYOUT, "module.init_layout")                                                                \
	FIELD(MODULE_DATA_LAYOUT, "module.data_layout")                                                                \
	FIELD(MODULE_LAYOUT_BASE, "module_layout.base")                                                                \
	FIELD(MODULE_LAYOUT_SIZE, "module_layout.size")                                                                \
	FIELD(MODULE_MEMORIES, "module.mem") /* 6.4 */                                                                 \
	FIELD(MODULE_MEMORY, "module_memory")                                                                          \
	FIELD(MODULE_MEMORY_BASE, "module_memory.base")                                                                \
	FIELD(MODULE_MEMORY_SIZE, "module_memory.size")                                                                \
	FIELD(MODULE_SECTIONS, "module.sect_attrs")                                                                    \
	FIELD(SECTIONS_COUNT, "module_sect_attrs.nsections")                                                           \
	FIELD(SECTIONS_ENTRIES, "module_sect_attrs.attrs")                                                             \
	FIELD(SECTIONS_FILES, "module_sect_attrs.grp.bin_attrs")                                                       \
	FIELD(SECTION_ENTRY, "module_sect_attr")                                                                       \
	FIELD(SECTION_ENTRY_ADDRESS, "module_sect_attr.address")                                                       \
	FIELD(SECTION_ENTRY_NAME, "module_sect_attr.name")                                                             \
	FIELD(SECTION_ENTRY_FILE_NAME, "module_sect_attr.battr.attr.name") /* 5.8 */                                   \
	FIELD(SECTION_FILE, "bin_attribute")                               /* 6.14: the entry itself */                \
	FIELD(SECTION_FILE_NAME, "bin_attribute.attr.name")                                                            \
	FIELD(SECTION_FILE_ADDRESS, "bin_attribute.private")

#define FIELD_CONSTANT(constant, path) FIELD_##constant,
#define FIELD_PATH(constant, path) path,

enum kernel_field {
	KERNEL_FIELDS(FIELD_CONSTANT) KERNEL_FIELD_COUNT
};

static inline const char *kernel_field_path(enum kernel_field field)
{
	static const char *const paths[] = { KERNEL_FIELDS(FIELD_PATH) };

	return paths[field];
}

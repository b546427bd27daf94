#include "query/vmcore/vmcore.h"

#include "query/space/space.h"
#include "query/vmcore/log.h"
#include "query/vmcore/per_cpu.h"

static void close_vmcore(struct dump *dump)
{
	struct vmcore *vmcore = (struct vmcore *)dump;

	space_destroy(dump->space);
	string_list_free(&dump->notes);
	kernel_modules_free(&vmcore->modules);
	dump_file_close(&vmcore->file);
	free(vmcore->advice);
	free(vmcore);
}

static struct dump *open_vmcore(int descriptor, struct resolver *resolver)
{
	struct vmcore *vmcore = must_allocate(1, sizeof(*vmcore));

	vmcore->dump.format = &vmcore_format;
	vmcore->dump.memory = &vmcore->file.memory;
	vmcore->resolver = resolver;
	if (dump_file_open(descriptor, &vmcore->file)) {
		if (vmcore->file.container.is_cut_short)
			vector_push(&vmcore->dump.notes,
				    must_copy("the dump is cut short, so some of its memory is missing"));
		if (place_kernel_and_modules(vmcore))
			return &vmcore->dump;
	}
	close_vmcore(&vmcore->dump);
	return NULL;
}

static bool read_crash(struct dump *dump, bool all_tasks, struct crash *crash)
{
	return read_vmcore_crash((struct vmcore *)dump, all_tasks, crash);
}

static bool read_whole_log(struct dump *dump, text *log)
{
	const struct dump_file *file = &((struct vmcore *)dump)->file;

	return read_kernel_log(&file->memory, file->vmcoreinfo, SIZE_MAX, log);
}

const struct dump_format vmcore_format = { open_vmcore, read_crash, read_whole_log, close_vmcore, find_cpu_copy };

/* Reads one file, adds what the database knows of its object, and writes the index. */
#include "build-db/assemble/assemble.h"
#include "build-db/catalog/objects.h"
#include "build-db/walk/boot_image.h"
#include "build-db/workers/job.h"
#include "build-db/workers/process.h"
#include "build-db/workers/refusal.h"
#include "common/debug_search.h"
#include "query/lib/index.h"

struct index_job {
	const struct job_order *order;
	int channel;
	struct assembly *assembly;
};

/* A refusal depends on how the file was reached, so it is not remembered. */
static void refuse(const struct index_job *job)
{
	send_failure(job->channel, job->order->member, true);
}

/* Returns whether the file is to be indexed. */
static bool accept(const struct index_job *job, const struct elf_file *file, const char *name)
{
	bool is_named = job->order->file->is_named && !or_empty(job->order->member)[0];
	enum elf_role role = classify_elf(file, name);

	if (role == ELF_OBJECT ||
	    (is_named && (role == ELF_UNLINKED || (role == ELF_FIRMWARE && file->header.e_machine != EM_BPF))))
		return true;
	if (role == ELF_SUPPLEMENT && *file->build_id) {
		send_message(job->channel, MESSAGE_DWZ, file->build_id);
	} else if (is_named) {
		error_set(0, "an ELF file, but not a program, library, kernel or module");
		refuse(job);
	} else {
		send_message(job->channel, MESSAGE_SKIPPED, "1");
	}
	return false;
}

static bool read_boot_image_source(const struct index_job *job, struct read_request request)
{
	const struct job_order *order = job->order;
	bool is_other;

	if (assemble_boot_image(job->assembly, order->spool ?: order->file->path, request, &is_other))
		return true;
	if (is_other && !(order->file->is_named && !or_empty(order->member)[0]))
		send_message(job->channel, MESSAGE_SKIPPED, "1");
	else
		send_failure(job->channel, order->member, is_other);
	return false;
}

static bool read_elf_source(const struct index_job *job)
{
	const struct job_order *order = job->order;
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;
	auto_free char *name = must_format("%s%s%s", order->file->path, or_empty(order->member)[0] ? "/" : "",
					   or_empty(order->member));
	struct read_request request = { &file,
					name,
					order->spool ? NULL : order->file->path,
					order->dwz_folder,
					order->options->jobs,
					order->options->is_lean };

	if (is_boot_image_file(order->spool ?: order->file->path, name))
		return read_boot_image_source(job, request);
	if (!elf_file_open(order->spool ?: order->file->path, &file)) {
		/* Firmware is often ELF in a shape of its maker's own. */
		if (!order->file->is_named && strstr(name, "lib/firmware/"))
			send_message(job->channel, MESSAGE_SKIPPED, "1");
		else
			send_failure(job->channel, order->member, false);
		return false;
	}
	if (!accept(job, &file, name))
		return false;
	if (request.path && !file.has_dwarf) {
		send_message(job->channel, MESSAGE_STRIPPED, file.build_id, file.debuglink,
			     digits_of(debug_files_stamp(request.path, file.build_id, file.debuglink)).text);
		/* Its debug file may be far larger. */
		limit_time(order->options->time_limit, file.size + LARGE_FILE_SIZE);
	}
	if (assemble_elf(job->assembly, &request, order->walk))
		return true;
	send_failure(job->channel, order->member, false);
	return false;
}

static bool read_names_source(const struct index_job *job)
{
	const char *path = job->order->file->path;

	if (read_symbol_list(path, job->order->options->release, &job->assembly->object))
		return true;
	if (is_binary_file(path))
		error_set(0, "not an ELF file or a package, nor text such as a System.map or kallsyms copy");
	else
		error_prefix("not an ELF file or a package, nor usable as a System.map or kallsyms copy");
	if (is_other_boot_image(path))
		error_set(0, UNREAD_BOOT_IMAGE);
	refuse(job);
	return false;
}

static bool add_old_index(const struct index_job *job, const char *file)
{
	auto_free char *path = index_file_path(job->order->store, file);
	auto_index struct symq_index *index = NULL;
	enum index_state state = open_stored_index(job->order->store, file, &index);

	if (!is_index_lost(state))
		return state == INDEX_SOUND && assemble_index(job->assembly, index);
	say("%s was damaged or missing; making it again from the sources at hand", path);
	send_message(job->channel, MESSAGE_DAMAGED, "");
	return true;
}

/* Waits until no other job has the object, and adds what the database knows of it. */
static bool claim_object(const struct index_job *job, const char *id)
{
	struct message answer;

	lift_time_limit();
	send_message(job->channel, MESSAGE_CLAIM, id);
	if (!receive_message(job->channel, &answer))
		process_exit();
	limit_time(job->order->options->time_limit, LARGE_FILE_SIZE);

	enum earlier_reading earlier = (enum earlier_reading)strtoul(answer.fields[1], NULL, 10);

	job->assembly->is_read_again = earlier != NEVER_READ;
	job->assembly->is_unchanged = earlier == READ_AS_IT_IS;
	return !*answer.fields[0] || add_old_index(job, answer.fields[0]);
}

static bool write_object(const struct index_job *job)
{
	const char *id = job->assembly->object.strings[OBJECT_ID];
	auto_text text bytes = { 0 };

	if (!finish_assembly(job->assembly, &bytes)) {
		if (job->assembly->loss)
			send_message(job->channel, MESSAGE_KEPT, "");
		return false;
	}
	lift_time_limit();

	auto_free char *file = write_draft_index(job->order->store, id, bytes.items, bytes.count);

	if (file)
		send_message(job->channel, MESSAGE_INDEXED, file, job->assembly->debug_file);
	return file;
}

void run_index_job(const struct job_order *order, int channel)
{
	auto_assembly struct assembly assembly;
	struct index_job job = { order, channel, &assembly };
	const struct shortfall *shortfall = &assembly.shortfall;
	struct stat status;

	assembly_init(&assembly);
	assembly.guards_old_index = true;
	limit_time(order->options->time_limit,
		   stat(order->spool ?: order->file->path, &status) == 0 ? (uint64_t)status.st_size : 0);
	if (!(order->kind == JOB_INDEX_ELF ? read_elf_source(&job) : read_names_source(&job)))
		return;
	if (*shortfall->dwz_id && !order->is_second_pass) {
		send_message(channel, MESSAGE_LACKS_DWZ, shortfall->dwz_id);
	} else if (!claim_object(&job, assembly.object.strings[OBJECT_ID]) || !write_object(&job)) {
		send_failure(channel, order->member, false);
	} else if (shortfall->reason) {
		error_set(0, "%s%s%s; the rest is indexed", or_empty(assembly.debug_file),
			  assembly.debug_file ? ": " : "", shortfall->reason);
		send_failure(channel, order->member, shortfall->lacks_file);
	}
}

void run_rename_job(const struct job_order *order, int channel)
{
	auto_assembly struct assembly assembly;
	struct index_job job = { order, channel, &assembly };

	assembly_init(&assembly);
	if (claim_object(&job, order->id) && assembly.object.strings[OBJECT_ID]) {
		assemble_file_name(&assembly, order->member);
		if (write_object(&job))
			return;
	}
	send_failure(channel, order->member, true);
}

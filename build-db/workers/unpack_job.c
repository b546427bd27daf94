/* Hands a package's ELF files to the parent, and keeps its dwz files for them. */
#include "build-db/read/read.h"
#include "build-db/walk/boot_image.h"
#include "build-db/walk/package.h"
#include "build-db/workers/job.h"
#include "build-db/workers/process.h"
#include "build-db/workers/refusal.h"
#include "common/files.h"

struct unpack_job {
	const struct job_order *order;
	int channel;
};

/* Returns whether the file is a dwz file. If so it is now in the folder, and `id` is its build ID. */
static bool keep_if_dwz(const struct job_order *order, const char *path, int (*put_there)(const char *, const char *),
			char *id)
{
	CLEANUP(elf_file_close) struct elf_file file = ELF_FILE_CLOSED;

	if (!elf_file_open(path, &file) || classify_elf(&file, "") != ELF_SUPPLEMENT || !*file.build_id)
		return false;

	auto_free char *kept = must_format("%s/%s", order->dwz_folder, file.build_id);

	memcpy(id, file.build_id, sizeof(file.build_id));
	return make_folder(order->dwz_folder) && put_there(path, kept) == 0;
}

static void take_only_dwz(void *context, const struct member *member)
{
	char id[MAX_ID_LENGTH + 1];

	if (!keep_if_dwz(context, member->spool, rename, id))
		unlink(member->spool);
}

/* What goes wrong here shows as a dwz file that is still missing. */
void fetch_dwz_files(const struct job_order *order)
{
	char id[MAX_ID_LENGTH + 1];

	vector_each (holder, order->dwz_holders) {
		struct unpacking unpacking = { .spool_folder = order->store->scratch,
					       .threads = order->decompression_threads,
					       .visitor = { .context = (void *)order, .take = take_only_dwz } };

		limit_time(order->options->time_limit, LARGE_FILE_SIZE);
		if (!keep_if_dwz(order, *holder, symlink, id))
			unpack(*holder, &unpacking);
	}
}

static bool wants_member(void *context, uint64_t number)
{
	const struct job_order *order = ((struct unpack_job *)context)->order;
	size_t count = order->is_second_pass ? vector_count_up_to(order->wanted, number) : 0;

	return !order->is_second_pass || (count && order->wanted->items[count - 1] == number);
}

static void take_member(void *context, const struct member *member)
{
	struct unpack_job *job = context;
	char id[MAX_ID_LENGTH + 1];
	struct message answer;

	if (keep_if_dwz(job->order, member->spool, rename, id)) {
		send_message(job->channel, MESSAGE_DWZ, id);
		return;
	}
	send_message(job->channel, MESSAGE_MEMBER, member->name, digits_of(member->number).text, member->spool,
		     digits_of(member->size).text, member->package->name, member->package->version,
		     member->package->arch);
	lift_time_limit();
	receive_message(job->channel, &answer);
	limit_time(job->order->options->time_limit, (uint64_t)job->order->file->size);
}

static void report_link(void *context, const char *name, const char *other)
{
	send_message(((struct unpack_job *)context)->channel, MESSAGE_HARD_LINK, name, other);
}

static void report_failure(void *context, const char *name)
{
	send_failure(((struct unpack_job *)context)->channel, name, false);
}

static void report_progress(void *context, uint64_t position)
{
	send_message(((struct unpack_job *)context)->channel, MESSAGE_PROGRESS, digits_of(position).text);
}

void run_unpack_job(const struct job_order *order, int channel)
{
	struct unpack_job job = { .order = order, .channel = channel };
	struct unpacking unpacking = { .spool_folder = order->store->scratch,
				       .threads = order->decompression_threads,
				       .visitor = { &job, wants_member, take_member, report_link, report_failure,
						    report_progress } };

	limit_time(order->options->time_limit, (uint64_t)order->file->size);
	if (!order->is_second_pass)
		send_message(channel, MESSAGE_DIGEST, digits_of(digest_file(order->file)).text);
	if (!unpack(order->file->path, &unpacking)) {
		send_failure(channel, "", false);
	} else if (order->file->is_named && unpacking.skipped && !unpacking.is_archive) {
		error_set(0, is_other_boot_image(order->file->path)
				     ? UNREAD_BOOT_IMAGE
				     : "what is compressed in it is not an ELF file or a package");
		send_failure(channel, "", true);
		return;
	}
	if (!order->is_second_pass)
		send_message(channel, MESSAGE_SKIPPED, digits_of(unpacking.skipped).text);
}

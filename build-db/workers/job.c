#include "build-db/workers/job.h"

#define BASE_SECONDS 60
#define BYTES_PER_SECOND (256U << 10) /* hundreds of times slower than any real file is read */

void limit_time(const struct add_options *options, uint64_t size)
{
	alarm(options->time_limit ?: BASE_SECONDS + (unsigned)(size / BYTES_PER_SECOND));
}

void run_job(const struct job_order *order, int channel)
{
	if (order->is_second_pass && !order->member)
		fetch_dwz_files(order);
	if (order->kind == JOB_UNPACK)
		run_unpack_job(order, channel);
	else if (order->kind == JOB_RENAME)
		run_rename_job(order, channel);
	else
		run_index_job(order, channel);
}

#include "build-db/workers/job.h"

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

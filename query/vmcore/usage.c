/* A kernel's uptime and memory, from the counters behind /proc/meminfo, /proc/slabinfo and the OOM killer's table. */
#include "query/vmcore/usage.h"

#include "common/bounds.h"
#include "query/vmcore/tasks.h"
#include "query/vmcore/vmcoreinfo.h"

#define LARGEST_SHOWN 5
#define MAX_SLAB_CACHES 65536
#define MAX_NODES 1024

/* Of a process's counters. The third is of pages in swap. */
enum {
	MM_FILEPAGES,
	MM_ANONPAGES,
	MM_SHMEMPAGES = 3,
	MM_COUNTERS
};

/* Processors pass on their changes in batches, so a counter may be below 0. Such a one, or a lost one, counts as 0. */
static uint64_t read_counter(const struct kernel *kernel, uint64_t address, unsigned size)
{
	uint64_t value;

	return memory_integer(kernel->memory, address, size, &value) && (int64_t)sign_extend(value, 8 * size) > 0
		       ? value
		       : 0;
}

/* In pages. Linux 4.8 moved some of the zones' counters to the nodes. */
static uint64_t read_statistic(const struct kernel *kernel, const char *name)
{
	unsigned word = word_size(kernel->memory);
	uint64_t table;
	uint64_t number;

	if (kernel_constant(kernel, "enum node_stat_item", name, &number)
		    ? kernel_symbol(kernel, "vm_node_stat", &table)
		    : kernel_constant(kernel, "enum zone_stat_item", name, &number) &&
			      (kernel_symbol(kernel, "vm_zone_stat", &table) ||
			       kernel_symbol(kernel, "vm_stat", &table)))
		return read_counter(kernel, table + number * word, word);
	return 0;
}

static void read_totals(const struct kernel *kernel, uint64_t page_size, struct kernel_usage *usage)
{
	static const char *const slabs[] = { "NR_SLAB_RECLAIMABLE_B", "NR_SLAB_UNRECLAIMABLE_B", "NR_SLAB_RECLAIMABLE",
					     "NR_SLAB_UNRECLAIMABLE" };
	unsigned word = word_size(kernel->memory);
	uint64_t total;
	uint64_t table;

	/* The free pages are the first of the zones' counters in every version. */
	if (!(kernel_variable(kernel, "_totalram_pages", word, &total) ||
	      kernel_variable(kernel, "totalram_pages", word, &total)) ||
	    !(kernel_symbol(kernel, "vm_zone_stat", &table) || kernel_symbol(kernel, "vm_stat", &table)))
		return;
	usage->total_bytes = total * page_size;
	usage->free_bytes = min_u64(read_counter(kernel, table, word) * page_size, usage->total_bytes);
	usage->file_bytes = read_statistic(kernel, "NR_FILE_PAGES") * page_size;
	array_each (name, slabs)
		usage->slab_bytes += read_statistic(kernel, *name) * page_size;
}

static void keep_if_large(consumer_list *largest, const struct consumer *consumer)
{
	size_t place = largest->count;

	while (place && largest->items[place - 1].bytes < consumer->bytes)
		place--;
	if (!consumer->bytes || place == LARGEST_SHOWN)
		return;
	if (largest->count < LARGEST_SHOWN)
		vector_push(largest, *consumer);
	memmove(largest->items + place + 1, largest->items + place, (largest->count - 1 - place) * sizeof(*consumer));
	largest->items[place] = *consumer;
}

/* With what the first `cpu_count` processors have yet to pass on. */
static uint64_t read_per_cpu_counter(const struct kernel *kernel, uint64_t counter, uint64_t cpu_count)
{
	uint64_t sum = 0;
	uint64_t parts = 0;

	read_field(kernel, counter, "percpu_counter.count", &sum);
	read_field(kernel, counter, "percpu_counter.counters", &parts);
	for (uint64_t part, cpu = 0; parts && cpu < cpu_count; cpu++)
		if (kernel_per_cpu(kernel, parts, cpu, &part) && memory_integer(kernel->memory, part, 4, &part))
			sum += sign_extend(part, 32);
	return (int64_t)sum < 0 ? 0 : sum;
}

/* Plain counters, or since Linux 6.2 per-CPU ones. Before 4.5 shared memory counted as files. */
static uint64_t count_resident_pages(const struct kernel *kernel, uint64_t mm, uint64_t cpu_count)
{
	bool is_plain = kernel_has(kernel, "mm_struct.rss_stat.count");
	const char *counters = is_plain ? "mm_struct.rss_stat.count" : "mm_struct.rss_stat";
	unsigned word = word_size(kernel->memory);
	uint64_t stride = is_plain ? word : size_of_field(kernel, "percpu_counter");
	uint64_t counter = mm + offset_of_field(kernel, counters);
	uint64_t pages = 0;

	for (uint64_t number = 0; number < MM_COUNTERS && number * stride < size_of_field(kernel, counters);
	     number++, counter += stride)
		if (number <= MM_ANONPAGES || number == MM_SHMEMPAGES)
			pages += is_plain ? read_counter(kernel, counter, word)
					  : read_per_cpu_counter(kernel, counter, cpu_count);
	return pages;
}

static bool is_listed(const consumer_list *processes, uint64_t id)
{
	vector_each (process, processes)
		if (process->id == id)
			return true;
	return false;
}

/* A process's first thread may have exited, and left its memory to the others. */
static void read_processes(const struct kernel *kernel, uint64_t page_size, consumer_list *largest)
{
	auto_vector address_list tasks = { 0 };
	uint64_t cpu_count = 0;

	kernel_variable(kernel, "nr_cpu_ids", 4, &cpu_count);
	list_tasks(kernel, true, &tasks);
	vector_each (task, &tasks) {
		struct consumer process = { 0 };
		uint64_t leader;
		uint64_t mm;

		if (!read_field(kernel, *task, "task_struct.mm", &mm) || !mm ||
		    !read_field(kernel, *task, "task_struct.group_leader", &leader) ||
		    !read_field(kernel, leader, "task_struct.pid", &process.id) || is_listed(largest, process.id) ||
		    !read_field_text(kernel, leader, "task_struct.comm", process.name, sizeof(process.name)))
			continue;
		/* An exact count reads a page for each processor. */
		if (largest->count == LARGEST_SHOWN &&
		    count_resident_pages(kernel, mm, 0) * page_size <= vector_last(largest)->bytes)
			continue;
		process.bytes = count_resident_pages(kernel, mm, min_u64(cpu_count, MAX_CPUS)) * page_size;
		keep_if_large(largest, &process);
	}
}

/* As the OOM killer's table counts it: the room for objects, used or not. */
static uint64_t count_slab_bytes(const struct kernel *kernel, uint64_t cache, uint64_t node_count)
{
	bool has_pairs = kernel_has(kernel, "kmem_cache.per_node");
	uint64_t stride = has_pairs ? size_of_field(kernel, "kmem_cache_per_node_ptrs") : word_size(kernel->memory);
	uint64_t first = has_pairs ? offset_of_field(kernel, "kmem_cache.per_node") +
					     offset_of_field(kernel, "kmem_cache_per_node_ptrs.node")
				   : offset_of_field(kernel, "kmem_cache.node");
	uint64_t objects = 0;
	uint64_t size;

	for (uint64_t number = 0; number < node_count; number++) {
		uint64_t node;
		uint64_t count;

		if (memory_word(kernel->memory, cache + first + number * stride, &node) && node &&
		    read_field(kernel, node, "kmem_cache_node.total_objects", &count))
			objects += count;
	}
	return read_field(kernel, cache, "kmem_cache.size", &size) ? objects * size : 0;
}

static void read_slab_caches(const struct kernel *kernel, consumer_list *largest)
{
	auto_vector address_list caches = { 0 };
	uint64_t node_count = 1;
	uint64_t address;

	kernel_variable(kernel, "nr_node_ids", 4, &node_count);
	if (kernel_symbol(kernel, "slab_caches", &address))
		read_list(kernel, address, "kmem_cache.list", MAX_SLAB_CACHES, &caches);
	vector_each (cache, &caches) {
		struct consumer consumer = { count_slab_bytes(kernel, *cache, min_u64(node_count, MAX_NODES)) };

		if (read_field(kernel, *cache, "kmem_cache.name", &address) &&
		    memory_string(kernel->memory, address, consumer.name, sizeof(consumer.name)))
			keep_if_large(largest, &consumer);
	}
}

void read_usage(const struct dump_file *file, const struct kernel *kernel, const processor_list *processors,
		bool with_largest, struct kernel_usage *usage)
{
	uint64_t page_size = vmcoreinfo_page_size(file->vmcoreinfo);
	uint64_t value;

	/* The scheduler's clock is the log's too. */
	vector_each (processor, processors)
		if (find_run_queue(kernel, processor->number, &value) && read_field(kernel, value, "rq.clock", &value))
			usage->uptime_nanoseconds = max_u64(usage->uptime_nanoseconds, value);
	read_totals(kernel, page_size, usage);
	if (!with_largest)
		return;
	read_processes(kernel, page_size, &usage->processes);
	read_slab_caches(kernel, &usage->slab_caches);
}

#include "query/report/files.h"

#include <fts.h>
#include <sys/stat.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_to_be_read(const FTSENT *entry)
{
	struct stat status;

	switch (entry->fts_info) {
	case FTS_D:
	case FTS_DP:
	case FTS_DC:
		return false;
	case FTS_SL:
		return stat(entry->fts_path, &status) != 0 || S_ISREG(status.st_mode);
	case FTS_DEFAULT:
		/* A pipe or a device that nobody named could be waited on for ever. */
		return entry->fts_level == FTS_ROOTLEVEL;
	default:
		return true;
	}
}

void list_files(const char *path, string_list *files)
{
	FTS *tree =
		fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);

	if (!tree) {
		vector_push(files, must_copy(path));
		return;
	}
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (is_to_be_read(entry))
			vector_push(files, must_copy(entry->fts_path));
	fts_close(tree);
}

/* The catalog's objects, and their sources. */
#pragma once

#include "build-db/catalog/index_files.h"

/* A statement. Of several versions, an object has the latest. */
#define RAISE_VERSION                                                                                                  \
	"UPDATE object SET version = ?2 WHERE id = ?1 AND ?2 > ifnull(version, '') COLLATE package_version"

/* Where an object was read from. Unknown strings are NULL. */
struct source_record {
	const char *path, *member; /* the member is empty for a file that is no package */
	const char *package, *version, *package_arch;
	const char *debug_file;
	int64_t size, mtime;
};

/* The name of the object's index, to be freed, or NULL. */
char *object_file(struct store *store, const char *id);
/* Adds the IDs of all objects, or of those that are selected. */
void list_object_ids(struct store *store, bool only_selected, string_list *ids);

/* Records what an index in its place says of itself, and retires the object's earlier index. */
bool record_index(struct store *store, const char *file, const struct symq_index *index);
/* The same for a draft, which it first puts in its place. */
bool record_draft_index(struct store *store, const char *file);
/* Gives the present time as `last_seen` to the objects that were touched and have none, or to one object. */
void date_undated_objects(struct store *store);
void note_object_seen(struct store *store, const char *id);

enum earlier_reading {
	NEVER_READ,
	READ_BEFORE_CHANGE, /* its size or time was another */
	READ_AS_IT_IS,
};
enum earlier_reading find_earlier_reading(struct store *store, const char *id, const struct source_record *source);
/* The source is there, but what it gave this time was not taken. Its record stays that of the reading that was. */
void keep_earlier_reading(struct store *store, const char *id, const struct source_record *source);
/* Whether `store` has every source that `other` has for the object, and has seen each more lately. */
bool has_later_reading(struct store *store, struct store *other, const char *id);
void record_source(struct store *store, const char *id, const struct source_record *source);
/* Gives member `to` of a package the object of its hard link `from`. */
void record_hard_link(struct store *store, const char *path, const char *from, const char *to);
/* Adds pairs of an id and a member of the package, whose base name is the first to sort before that object's name. */
void find_earlier_names(struct store *store, const char *path, string_list *pairs);
/* Makes the object known by the file and package names of all its sources. */
void record_names_of_sources(struct store *store, const char *id);

/* Checks an object's index in full. One that the catalog describes wrongly counts as damaged. */
enum index_state verify_object(struct store *store, const char *id);
/* Adds the IDs whose rows contradict each other. */
void find_contradictions(struct store *store, string_list *ids);
/* The object's index is damaged or missing, so all its sources must be read again. */
void note_lost_index(struct store *store, const char *id);

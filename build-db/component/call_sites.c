/* Call sites. They are stored as a range map whose one value flips at each. */
#include "build-db/elf/code.h"
#include "build-db/model/component.h"
#include "build-db/normalize/join.h"
#include "build-db/write/encoder.h"
#include "query/lib/index.h"

/* Each source gives at least the real calls, so their union is right too. */
static void join_call_sites(struct object *base, struct object *other, const struct join *join)
{
	struct call_sites *sites = &base->call_sites;

	if (!other->call_sites.is_read || (sites->is_read && join->other_is_newer < 0))
		return;
	if (join->other_is_newer > 0)
		sites->keys.count = 0;
	vector_each (key, &other->call_sites.keys)
		if (translate_key(join, key))
			vector_push(&sites->keys, *key);
	vector_sort_by_key(&sites->keys);
	sites->is_read = true;
}

static void encode_call_sites(const struct object *object, struct encoder *encoder)
{
	map_rows rows = { 0 };

	if (!object->call_sites.is_read)
		return;
	encode_chunk(encoder, CHUNK_CALL_SITES);
	vector_reserve(&rows, object->call_sites.keys.count);
	vector_each (key, &object->call_sites.keys)
		if (!rows.count || vector_last(&rows)->key < *key)
			vector_push(&rows, (struct map_row){ *key, { [MAP_CALL_PARITY] = rows.count % 2 == 0 } });
	if (rows.count)
		encode_map(encoder, CHUNK_CALL_SITES, &rows);
	vector_free(&rows);
}

static bool take_site(void *sites, uint64_t key, const uint32_t values[MAP_VALUE_COUNT])
{
	(void)values;
	vector_push(&((struct call_sites *)sites)->keys, key);
	return true;
}

static bool read_back_call_sites(const struct symq_index *index, struct object *object)
{
	object->call_sites.is_read = index_component_state(index, CHUNK_CALL_SITES) == COMPONENT_STORED;
	return index_each_range(index, CHUNK_CALL_SITES, take_site, &object->call_sites);
}

static void free_call_sites(struct object *object)
{
	vector_free(&object->call_sites.keys);
}

const struct component call_sites_component = {
	.chunks = { { CHUNK_CALL_SITES, LEAF_COLUMN_COUNT } },
	.read = read_call_sites,
	.join = join_call_sites,
	.encode = encode_call_sites,
	.read_back = read_back_call_sites,
	.deinit = free_call_sites,
};

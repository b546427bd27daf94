#include "build-db/types/graph.h"

#include "build-db/types/types.h"
#include "common/hash.h"

struct type_graph *type_graph_create(bool is_module)
{
	struct type_graph *graph = must_allocate(1, sizeof(*graph));

	graph->is_module = is_module;
	pthread_mutex_init(&graph->lock, NULL);
	return graph;
}

void type_graph_destroy(struct type_graph *graph)
{
	if (!graph)
		return;
	vector_each (context, &graph->contexts) {
		vector_free(&context->nodes);
		vector_free(&context->imports);
	}
	vector_each (uses, &graph->uses) {
		vector_free(&(*uses)->by_handle);
		free(*uses);
	}
	vector_free(&graph->uses);
	vector_free(&graph->contexts);
	vector_free(&graph->nodes);
	vector_free(&graph->members);
	record_set_deinit(&graph->hashes);
	record_set_deinit(&graph->context_keys);
	string_pool_deinit(&graph->names);
	free(graph);
}

static const char *keep_name(struct type_graph *graph, const char *name)
{
	return name && *name ? string_pool_add(&graph->names, name, strlen(name)) : NULL;
}

uint32_t add_type_node(struct type_graph *graph, struct type_node node, const struct type_member *members)
{
	uint32_t number = record_set_add(&graph->hashes, &node.hash, sizeof(node.hash));

	if (number > graph->nodes.count) {
		node.name = keep_name(graph, node.name);
		node.first_member = (uint32_t)graph->members.count;
		for (uint32_t i = 0; i < node.member_count; i++) {
			vector_push(&graph->members, members[i]);
			vector_last(&graph->members)->name = keep_name(graph, members[i].name);
		}
		vector_push(&graph->nodes, node);
	}
	return number;
}

static uint64_t mix_type(uint64_t hash, const struct type_graph *graph, uint32_t number)
{
	return mix_hash(hash, number ? type_node(graph, number)->hash : 0);
}

uint32_t hash_and_add_type_node(struct type_graph *graph, struct type_node node, const struct type_member *members)
{
	node.hash = mix_hash(mix_hash(node.hash, hash_string(or_empty(node.name))), node.size);
	node.hash = mix_hash(node.hash, (uint64_t)node.flags << 8 | node.kind);
	for (uint32_t i = 0; i < node.member_count; i++) {
		node.hash =
			mix_hash(mix_hash(node.hash, hash_string(or_empty(members[i].name))), members[i].bit_offset);
		node.hash = mix_hash(mix_hash(node.hash, members[i].value),
				     (uint64_t)members[i].bit_size << 8 | members[i].flags);
	}
	pthread_mutex_lock(&graph->lock);
	node.hash = mix_type(node.hash, graph, node.target);
	for (uint32_t i = 0; i < node.member_count; i++)
		node.hash = mix_type(node.hash, graph, members[i].type);

	uint32_t number = add_type_node(graph, node, members);

	pthread_mutex_unlock(&graph->lock);
	return number;
}

uint32_t add_type_context(struct type_graph *graph, uint64_t key)
{
	pthread_mutex_lock(&graph->lock);

	uint32_t number = record_set_add(&graph->context_keys, &key, sizeof(key));

	if (number > graph->contexts.count)
		vector_push(&graph->contexts, (struct type_context){ 0 });
	pthread_mutex_unlock(&graph->lock);
	return number;
}

struct type_uses *add_type_uses(struct type_graph *graph)
{
	struct type_uses *uses = must_allocate(1, sizeof(*uses));

	pthread_mutex_lock(&graph->lock);
	vector_push(&graph->uses, uses);
	pthread_mutex_unlock(&graph->lock);
	return uses;
}

uint32_t stored_type(const struct unit_types *types, uint32_t handle)
{
	return handle ? types->uses->by_handle.items[handle - 1].node : VOID_TYPE;
}

/*
 * Most names have one definition, which every reference then means. Where a name has several, a unit means its own,
 * and so gets versions of its own of the types that lead there. Those that others' units merely declare stay
 * declarations.
 */
#include "build-db/types/definitions.h"

/* In place of a node, where there are several. */
#define SEVERAL UINT32_MAX
/* Real objects take a hundredth of these. Past them, a name with several definitions stays a declaration. */
#define MAX_STEPS (1ULL << 30)
#define MAX_VERSIONS (1U << 21)

struct node_state {
	uint32_t definition; /* of a declaration: in the whole object */
	uint32_t version;    /* of a definition: in the contexts that have it */
	uint32_t first_user; /* the nodes that refer to this one are in `users`, from here to the next node's */
	bool is_kept;
	/* These hold for the context whose number `context` is. */
	uint32_t context;
	uint32_t own_definition; /* of a declaration */
	uint64_t choices;        /* the sum of the hashes of the context's own choices that this node leads to */
	uint64_t search;         /* the latest that reached it */
};

struct linker {
	struct type_graph *graph;
	uint32_t node_count;       /* before any versions */
	struct node_state *states; /* by node */
	uint32_t *users;
	uint32_t *visitors; /* by context: the latest one whose parts it was found among */
	uint32_t context;
	number_list parts, pending, *kept;
	uint64_t searches, steps;
};

static void note_candidate(uint32_t *only, uint32_t candidate)
{
	*only = !*only || *only == candidate ? candidate : SEVERAL;
}

static struct node_state *state_of(const struct linker *linker, uint32_t node)
{
	struct node_state *state = &linker->states[node];

	if (state->context != linker->context) {
		state->context = linker->context;
		state->own_definition = 0;
		state->choices = 0;
	}
	return state;
}

static void list_users(struct linker *linker)
{
	const struct type_graph *graph = linker->graph;

	for (uint32_t node = 1; node <= linker->node_count; node++)
		for (uint32_t which = 0; which <= type_node(graph, node)->member_count; which++)
			linker->states[*type_reference(graph, node, which)].first_user++;
	for (uint32_t node = 1; node <= linker->node_count + 1; node++)
		linker->states[node].first_user += linker->states[node - 1].first_user;
	linker->users = must_allocate(linker->states[linker->node_count].first_user + 1ULL, sizeof(*linker->users));
	for (uint32_t node = 1; node <= linker->node_count; node++)
		for (uint32_t which = 0; which <= type_node(graph, node)->member_count; which++)
			linker->users[--linker->states[*type_reference(graph, node, which)].first_user] = node;
}

/* The context, and all that it imports. */
static void list_parts(struct linker *linker)
{
	linker->parts.count = 0;
	vector_push(&linker->parts, linker->context);
	linker->visitors[linker->context] = linker->context;
	for (size_t i = 0; i < linker->parts.count && linker->steps < MAX_STEPS; i++)
		vector_each (import, &type_context(linker->graph, linker->parts.items[i])->imports) {
			if (linker->visitors[*import] != linker->context)
				vector_push(&linker->parts, *import);
			linker->visitors[*import] = linker->context;
			linker->steps++;
		}
}

/* Gives the declarations for which the context chooses one of several definitions. */
static void find_own_definitions(struct linker *linker, number_list *chosen)
{
	bool is_c = type_context(linker->graph, linker->context)->is_c;

	chosen->count = 0;
	vector_each (part, &linker->parts)
		vector_each (number, &type_context(linker->graph, *part)->nodes) {
			struct type_node *node = type_node(linker->graph, *number);

			linker->steps++;
			if (is_c && node->name && is_tag_kind(node->kind))
				type_node(linker->graph, node->declaration ?: *number)->flags |= TYPE_IS_TAGGED;
			if (!node->declaration)
				continue;

			struct node_state *declared = state_of(linker, node->declaration);

			if (declared->definition == SEVERAL && !declared->own_definition)
				vector_push(chosen, node->declaration);
			note_candidate(&declared->own_definition, *number);
		}
}

static void reach(struct linker *linker, uint32_t node, uint64_t choice)
{
	struct node_state *state = state_of(linker, node);

	linker->steps++;
	if (state->search == linker->searches)
		return;
	state->search = linker->searches;
	state->choices += choice;
	vector_push(&linker->pending, node);
}

/* Marks what leads to a declaration, passing only through definitions that the context has. */
static void spread_choice(struct linker *linker, uint32_t declaration)
{
	uint32_t definition = state_of(linker, declaration)->own_definition;

	if (definition == SEVERAL)
		return;

	uint64_t choice = type_node(linker->graph, definition)->hash;

	linker->searches++;
	reach(linker, declaration, choice);
	while (linker->pending.count) {
		uint32_t node = linker->pending.items[--linker->pending.count];
		uint32_t declared = type_node(linker->graph, node)->declaration;

		if (declared && state_of(linker, declared)->own_definition == node)
			reach(linker, declared, choice);
		for (uint32_t i = linker->states[node].first_user; i < linker->states[node + 1].first_user; i++)
			reach(linker, linker->users[i], choice);
	}
}

/* A version that is new is left pending, with the references of the node that it copies. */
static uint32_t version_of(struct linker *linker, uint32_t number)
{
	struct type_graph *graph = linker->graph;

	if (!number || !state_of(linker, number)->choices)
		return number;
	number = state_of(linker, number)->own_definition ?: number;
	if (!state_of(linker, number)->choices)
		return number;

	struct type_node copy = *type_node(graph, number);

	copy.hash = mix_hash(mix_hash(0, copy.hash), state_of(linker, number)->choices);

	uint32_t version = record_set_add(&graph->hashes, &copy.hash, sizeof(copy.hash));

	if (version > graph->nodes.count) {
		for (uint32_t i = 0; i < copy.member_count; i++)
			vector_push(&graph->members, graph->members.items[copy.first_member + i]);
		copy.first_member = (uint32_t)graph->members.count - copy.member_count;
		vector_push(&graph->nodes, copy);
		vector_push(&linker->pending, version);
	}
	return version;
}

static uint32_t keep_version(struct linker *linker, uint32_t node)
{
	uint32_t version = version_of(linker, node);

	if (version > linker->node_count || !linker->states[version].is_kept)
		vector_push(linker->kept, version);
	if (version <= linker->node_count)
		linker->states[version].is_kept = true;
	while (linker->pending.count) {
		uint32_t copy = linker->pending.items[--linker->pending.count];

		for (uint32_t which = 0; which <= type_node(linker->graph, copy)->member_count; which++) {
			uint32_t own = version_of(linker, *type_reference(linker->graph, copy, which));

			*type_reference(linker->graph, copy, which) = own;
		}
	}
	return version;
}

struct context_use {
	uint64_t key; /* of its context */
	uint32_t context;
	struct type_use *use; /* NULL for the context itself, which comes first */
};

static void enter_context(struct linker *linker, uint32_t context)
{
	number_list chosen = { 0 };

	linker->context = context;
	list_parts(linker);
	find_own_definitions(linker, &chosen);
	if (linker->steps < MAX_STEPS && linker->graph->nodes.count - linker->node_count < MAX_VERSIONS)
		vector_each (declaration, &chosen)
			spread_choice(linker, *declaration);
	vector_each (node, &type_context(linker->graph, context)->nodes)
		if (!(type_node(linker->graph, *node)->flags & TYPE_IS_INCOMPLETE))
			note_candidate(&linker->states[*node].version, keep_version(linker, *node));
	vector_free(&chosen);
}

static void make_versions(struct linker *linker)
{
	const struct type_graph *graph = linker->graph;
	const uint64_t *keys = record_set_items(&graph->context_keys);
	VECTOR(struct context_use) order = { 0 };

	for (uint32_t context = 1; context <= graph->contexts.count; context++)
		vector_push(&order, (struct context_use){ keys[context - 1], context, NULL });
	vector_each (uses, &graph->uses)
		vector_each (use, &(*uses)->by_handle)
			vector_push(&order, (struct context_use){ keys[use->context - 1], use->context, use });
	vector_sort_by_key(&order);
	vector_each (next, &order)
		if (next->use)
			next->use->node = keep_version(linker, next->use->node);
		else
			enter_context(linker, next->context);
	vector_free(&order);
}

/* Replaces a declaration that no context has spoken for. */
static void link_to_only_definition(const struct linker *linker, uint32_t *node)
{
	uint32_t definition = *node <= linker->node_count ? linker->states[*node].definition : 0;

	if (definition && definition != SEVERAL) {
		uint32_t version = linker->states[definition].version;

		*node = version && version != SEVERAL ? version : definition;
	}
}

void link_definitions(struct type_graph *graph, number_list *kept)
{
	auto_free struct node_state *states = must_allocate(graph->nodes.count + 2, sizeof(*states));
	auto_free uint32_t *visitors = must_allocate(graph->contexts.count + 1, sizeof(*visitors));
	struct linker linker = { graph, (uint32_t)graph->nodes.count, states, .visitors = visitors, .kept = kept };

	for (uint32_t node = 1; node <= linker.node_count; node++)
		if (type_node(graph, node)->declaration)
			note_candidate(&states[type_node(graph, node)->declaration].definition, node);
	list_users(&linker);
	make_versions(&linker);
	vector_each (node, &graph->nodes) {
		link_to_only_definition(&linker, &node->target);
		/* A module's contexts leave out the kernel's types. */
		if (graph->is_module && node->flags & TYPE_IS_INCOMPLETE && node->name && !strchr(node->name, ':'))
			node->flags |= TYPE_IS_TAGGED;
		node->flags |= node->declaration ? type_node(graph, node->declaration)->flags & TYPE_IS_TAGGED : 0;
	}
	vector_each (member, &graph->members)
		link_to_only_definition(&linker, &member->type);
	vector_each (node, kept)
		link_to_only_definition(&linker, node);
	vector_each (uses, &graph->uses)
		vector_each (use, &(*uses)->by_handle)
			link_to_only_definition(&linker, &use->node);
	free(linker.users);
	vector_free(&linker.parts);
	vector_free(&linker.pending);
}

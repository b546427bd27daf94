#include "query/cause/search.h"

#include "query/cause/site.h"
#include "query/lib/cold/globals.h"
#include "query/lib/lookup.h"
#include "query/lib/witness.h"
#include "query/values/value.h"

/* How many pointers an expression may go through before the bad one; fewer if their values are not known. */
#define MAX_HOPS 3
#define MAX_BLIND_HOPS 2
#define MAX_ELEMENTS 256
#define MAX_SUBSCRIPTS 16
#define MAX_VISITS 20000
#define MAX_NESTING 8
#define MAX_GLOBALS 512
/* How far the use of a result may lie after its call, in bytes. */
#define MAX_RESULT_DISTANCE 64

/* How a pointer was reached. */
struct way {
	const struct variable *variable; /* that it starts from; NULL for a global one */
	unsigned hops;
	uint64_t address; /* at which it lies; 0 if that is not known */
	bool is_variable; /* it is that variable */
	bool is_known;    /* so are its value and its place */
	bool is_unlikely; /* by a subscript that nothing speaks for */
};

struct waiting {
	struct whole whole;
	struct way way;
};

struct fit {
	struct part part;
	struct type target; /* of the pointer */
	struct way way;
};
typedef VECTOR(struct fit) fit_list;

struct search {
	const struct fault *fault;
	const struct machine *machine;
	VECTOR(struct waiting) queue;
	fit_list fits;
	uint64_t subscripts[MAX_SUBSCRIPTS]; /* the values of the live integers */
	size_t subscript_count;
	size_t visits_left;
	unsigned untyped_hops; /* to the nearest `void *` that a cast could have made the bad pointer */
};

static bool is_same_type(const struct type *a, const struct type *b)
{
	return a->index == b->index && a->number == b->number;
}

static bool is_live_subscript(const struct search *search, uint64_t element)
{
	for (size_t i = 0; i < search->subscript_count; i++)
		if (search->subscripts[i] == element)
			return true;
	return false;
}

/* An unknown pointer may be NULL. */
static void weigh_access(struct search *search, const struct whole *whole, struct way way)
{
	uint64_t offset = search->fault->bad_address - whole->address;
	struct fit fit = { .target = whole->type, .way = way };
	struct type inner;
	uint64_t size;

	if (offset >= NULL_REACH || !find_part(whole, offset, 0, true, &fit.part) ||
	    type_size(&whole->type, &size) != SYMQ_FOUND || !underlying_type(&fit.part.type, &inner) ||
	    (!fit.part.is_exact && !is_aggregate(&inner)))
		return;
	if (fit.part.name[strlen(whole->name)] == '[' && !is_live_subscript(search, offset / size)) {
		if (!way.is_variable || !way.is_known)
			return;
		fit.way.is_unlikely = true;
	}
	vector_push(&search->fits, fit);
}

static bool is_waiting(const struct search *search, const struct whole *whole)
{
	vector_each (other, &search->queue)
		if (other->whole.address == whole->address && other->whole.has_address == whole->has_address &&
		    is_same_type(&other->whole.type, &whole->type))
			return true;
	return false;
}

static void visit_pointer(struct search *search, const struct part *pointer, uint64_t value, struct way way)
{
	const struct fault *fault = search->fault;
	struct whole whole;
	struct type inner;

	if (!whole_pointed_to(fault, pointer->name, &pointer->type, &whole) || !underlying_type(&whole.type, &inner))
		return;
	whole.address = value;
	whole.has_address = way.is_known;
	if (inner.kind == TYPE_VOID && way.is_known && fault->bad_address - value < SMALLEST_PAGE)
		search->untyped_hops = (unsigned)min_u64(search->untyped_hops, way.hops);
	if (!fault->has_jumped)
		weigh_access(search, &whole, way);
	else if (inner.kind == TYPE_FUNCTION && value == fault->bad_address)
		vector_push(&search->fits, (struct fit){ *pointer, whole.type, way });
	way.is_variable = false;
	if ((is_aggregate(&inner) || is_pointer(&inner) || inner.kind == TYPE_ARRAY) &&
	    ++way.hops <= (way.is_known ? MAX_HOPS : MAX_BLIND_HOPS) && (!way.is_known || value >= NULL_REACH) &&
	    !is_waiting(search, &whole))
		vector_push(&search->queue, (struct waiting){ whole, way });
}

/* Visits each pointer in a value, which lies in `whole` at its own offset plus `start`. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING
static void visit_value(struct search *search, const struct whole *whole, uint64_t start, struct value value,
			struct way way, unsigned depth)
{
	CLEANUP(flat_members_free) flat_members members = { 0 };
	struct type inner;
	struct part part;
	uint64_t number = 0;

	if (!search->visits_left || depth > MAX_NESTING || !underlying_type(&value.type, &inner))
		return;
	search->visits_left--;
	if (is_pointer(&inner)) {
		way.is_known = way.is_known && value_integer(search->machine, &value, &number) == PRESENT;
		way.is_variable &= !depth;
		way.address = way.is_known && value.place->count == 1 && value.place->pieces->kind == PIECE_MEMORY
				      ? value.place->pieces->number + value.offset
				      : 0;
		if (find_part(whole, start + value.offset, inner.size, true, &part) && part.is_exact)
			visit_pointer(search, &part, way.is_known ? number : 0, way);
	} else if (is_aggregate(&inner) && list_flat_members(&inner, &members)) {
		vector_each (member, &members) {
			struct value next = value;

			next.type = member->type;
			next.offset += member->member.offset;
			if (!(member->member.flags & MEMBER_HAS_NO_OFFSET))
				visit_value(search, whole, start, next, way, depth + 1);
		}
	} else if (inner.kind == TYPE_ARRAY && target_of(&inner, &value.type) &&
		   type_size(&value.type, &number) == SYMQ_FOUND) {
		uint64_t count = way.is_known ? min_u64(inner.length, MAX_ELEMENTS) : 1;

		if (underlying_type(&value.type, &inner) &&
		    (is_pointer(&inner) || is_aggregate(&inner) || inner.kind == TYPE_ARRAY))
			for (; count--; value.offset += number)
				visit_value(search, whole, start, value, way, depth + 1);
	}
}

/* A pointer may lead to an array, and a live integer may be the subscript. */
static void visit_target(struct search *search, struct waiting next)
{
	struct place place;
	struct type inner;
	uint64_t size;

	if (type_size(&next.whole.type, &size) != SYMQ_FOUND || !underlying_type(&next.whole.type, &inner))
		return;
	visit_value(search, &next.whole, 0, value_in_memory(&next.whole.type, next.whole.address, &place), next.way, 0);
	next.way.is_unlikely |= !is_pointer(&inner);
	for (size_t i = 0; next.way.is_known && i < search->subscript_count; i++) {
		uint64_t start = search->subscripts[i] * size;

		visit_value(search, &next.whole, start,
			    value_in_memory(&next.whole.type, next.whole.address + start, &place), next.way, 0);
	}
}

/* The variables of the faulting frame, and how to find them. */
struct roots {
	struct value_frame frame;
	uint64_t key;
};

static bool value_of(const struct search *search, const struct roots *roots, const struct variable *variable,
		     struct whole *whole, struct place *place, struct value *value)
{
	if (!*variable->name || !whole_variable(search->fault->index, variable->name, variable->type, whole))
		return false;
	if (search->fault->has_jumped)
		place_by_registers(search->fault, roots->key, &roots->frame.variables, variable,
				   &search->fault->registers, place);
	else
		find_variable(&roots->frame, variable, place);
	*value = value_in_place(&whole->type, place);
	return true;
}

static void collect_subscripts(struct search *search, const struct roots *roots)
{
	struct whole whole;
	struct place place;
	struct value value;
	struct type inner;
	uint64_t number;

	vector_each (variable, &roots->frame.variables.list)
		if (value_of(search, roots, variable, &whole, &place, &value) && underlying_type(&whole.type, &inner) &&
		    (inner.kind == TYPE_SIGNED || inner.kind == TYPE_UNSIGNED || inner.kind == TYPE_ENUM) &&
		    value_integer(search->machine, &value, &number) == PRESENT && number && number < NULL_REACH &&
		    search->subscript_count < MAX_SUBSCRIPTS && !is_live_subscript(search, number))
			search->subscripts[search->subscript_count++] = number;
}

static void begin_collecting(struct search *search)
{
	search->queue.count = search->fits.count = 0;
	search->visits_left = MAX_VISITS;
}

/* False if there is too much to see. */
static bool visit_targets(struct search *search)
{
	for (size_t i = 0; i < search->queue.count; i++) {
		visit_target(search, search->queue.items[i]);
		if (!search->visits_left)
			return search->queue.items[i].way.hops == MAX_HOPS;
	}
	return search->visits_left;
}

/* From the innermost function's variables, or from those that it was inlined into. */
static bool collect_fits(struct search *search, const struct roots *roots, bool is_innermost)
{
	const struct variables *variables = &roots->frame.variables;
	struct whole whole;
	struct place place;
	struct value value;

	begin_collecting(search);
	vector_each (variable, &variables->list)
		if ((variable->depth + 1 == variables->frame_count) == is_innermost &&
		    value_of(search, roots, variable, &whole, &place, &value))
			visit_value(search, &whole, 0, value,
				    (struct way){ variable, .is_variable = true, .is_known = true }, 0);
	return visit_targets(search);
}

static bool collect_global_fits(struct search *search)
{
	const struct fault *fault = search->fault;
	struct global global = { .key = UINT64_MAX };
	struct whole whole;
	struct place place;

	if (!index_is_linked(fault->index))
		return false;
	begin_collecting(search);
	for (size_t count = 0; global.key && global_before(fault->index, global.key - 1, &global) == SYMQ_FOUND;
	     count++) {
		if (count == MAX_GLOBALS)
			return false;
		if (whole_variable(fault->index, global.name, global.type, &whole))
			visit_value(search, &whole, 0, value_in_memory(&whole.type, global.key + fault->bias, &place),
				    (struct way){ .is_variable = true, .is_known = true }, 0);
	}
	return visit_targets(search);
}

/* A variable that is no argument of the frame is taken for a copy of a member that has its type and its value. */
static bool is_copy_of(const struct fit *copy, const struct fit *fit)
{
	const struct variable *variable = copy->way.variable;

	return copy->way.is_variable && !fit->way.is_variable && variable &&
	       (variable->depth || !variable->is_argument) && is_same_type(&copy->target, &fit->target);
}

/* Elements of one array explain the same. */
static bool merge_subscripts(struct fit *best, const struct fit *fit)
{
	struct part merged = best->part;
	struct part other = fit->part;

	if (!hide_subscripts(merged.name, 0) || !hide_subscripts(merged.whole.name, 0) ||
	    !hide_subscripts(other.name, 0) || !equal(merged.name, other.name))
		return false;
	best->part = merged;
	return true;
}

/* Fits come in the order of their hops. A value that is not NULL is too rare to fit by chance. */
static bool choose(const fit_list *fits, struct fit *best)
{
	const struct fit *first = NULL;

	vector_each (fit, fits)
		if (fit->way.is_known && (!first || (first->way.is_unlikely && !fit->way.is_unlikely)))
			first = fit;
	if (!first)
		return false;
	*best = *first;
	vector_each (fit, fits) {
		bool is_same_pointer =
			is_same_type(&fit->target, &first->target) &&
			(first->part.whole.address ? fit->part.whole.address == first->part.whole.address
						   : first->way.address && fit->way.address == first->way.address);
		bool cannot_rival = fit->way.is_unlikely > first->way.is_unlikely ||
				    (!fit->way.is_known && (fit->way.is_variable || first->part.whole.address));

		if (fit != first && !cannot_rival && !is_same_pointer && !is_copy_of(first, fit) &&
		    !(fit->way.is_known && merge_subscripts(best, fit)))
			return false;
	}
	return true;
}

/* Where the innermost function's own pointers are lost, its callers' may stand in for the one type that could fit. */
static bool choose_among_callers(struct search *search, const struct roots *roots, struct fit *best)
{
	struct type wanted = search->fits.items->target;

	vector_each (fit, &search->fits)
		if (fit->way.is_known || !is_same_type(&fit->target, &wanted))
			return false;
	if (!collect_fits(search, roots, false))
		return false;
	vector_keep_if(fit, &search->fits, is_same_type(&fit->target, &wanted));
	return choose(&search->fits, best);
}

static bool is_from_line(const struct symq_index *index, uint64_t key, uint32_t line)
{
	struct symq_location location;
	struct symq_frame frame;

	if (lookup_key(index, key, &location) == SYMQ_FOUND)
		while (symq_next_frame(index, &location, &frame) == SYMQ_FOUND)
			if (frame.line == line)
				return true;
	return false;
}

/* Whether the statement that faulted has just made a call, whose result no variable need hold. */
static bool follows_call(const struct fault *fault)
{
	struct symq_location location = fault->answer->location;
	struct symq_frame frame;

	if (symq_next_frame(fault->index, &location, &frame) != SYMQ_FOUND)
		return true;
	for (uint64_t key = fault->key; key > fault->symbol_key && fault->key - key < MAX_RESULT_DISTANCE; key--)
		if (check_call_site(fault->index, key) == VERDICT_FITS &&
		    is_from_line(fault->index, key - 1, frame.line))
			return true;
	return false;
}

static bool has_global_rival(struct search *search)
{
	if (!collect_global_fits(search))
		return index_is_linked(search->fault->index);
	vector_each (fit, &search->fits)
		if (fit->way.is_variable && !fit->way.is_unlikely)
			return true;
	return false;
}

/* Most structures have some member that is NULL, so one proves little where the code may have used another pointer. */
static bool has_unseen_rival(struct search *search, const struct fit *best)
{
	const struct variable *variable = best->way.variable;

	if (best->part.whole.address || (best->way.is_variable && variable && !variable->is_argument))
		return false;
	return (!search->fault->has_jumped && follows_call(search->fault)) ||
	       (!best->way.is_variable &&
		(search->untyped_hops <= best->way.hops || (variable && has_global_rival(search))));
}

static bool open_roots(const struct fault *fault, struct roots *roots)
{
	struct place place;

	if (!fault->has_jumped)
		return open_value_frame(fault->scene, fault->scene->crash->stacks.items, fault->location,
					&roots->frame) == SYMQ_FOUND;
	/* The key of a tail call may be that of its last byte, where gcc takes the registers for lost. */
	for (roots->key = fault->key; roots->key + 2 > fault->key; roots->key--) {
		if (!variables_at(&fault->function, roots->key, &roots->frame.variables))
			return false;
		vector_each (variable, &roots->frame.variables.list) {
			place_by_registers(fault, roots->key, &roots->frame.variables, variable, &fault->registers,
					   &place);
			if (place.pieces->kind == PIECE_REGISTER || place.pieces->kind == PIECE_MEMORY)
				return true;
		}
	}
	return false;
}

bool search_pointers(const struct fault *fault, struct part *part)
{
	struct search search = { fault, &fault->scene->machine, .untyped_hops = MAX_HOPS + 1 };
	struct roots roots = { 0 };
	struct fit best;
	bool is_found = fault->answer && (fault->has_bad_address || fault->has_jumped) && open_roots(fault, &roots);

	if (is_found) {
		collect_subscripts(&search, &roots);
		is_found = collect_fits(&search, &roots, true);
	}
	/* A program has many global pointers that are NULL, so they are asked only where nothing nearer could fit. */
	if (is_found)
		is_found = search.fits.count
				   ? choose(&search.fits, &best) || choose_among_callers(&search, &roots, &best)
				   : collect_global_fits(&search) && choose(&search.fits, &best);
	is_found = is_found && !has_unseen_rival(&search, &best);
	if (is_found)
		*part = best.part;
	value_frame_deinit(&roots.frame);
	vector_free(&search.queue);
	vector_free(&search.fits);
	return is_found;
}

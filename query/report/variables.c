#include "query/report/variables.h"

#include <inttypes.h>

#include "query/lib/unwind.h"
#include "query/output/colour.h"
#include "query/output/json_list.h"
#include "query/values/value.h"

/* In numbers, members and strings: of one variable, and of all in a stack. */
#define MAX_VARIABLE_COST 1000
#define MAX_STACK_COST 200000
/* Only so many have variables. A stack that has overflowed may have a million between them. */
#define FRAMES_AT_EACH_END 1000
#define LINE_WIDTH 110
#define REGISTERS_PER_LINE 4

void turn_to_location(struct variable_printer *printer, const struct stack *stack, const struct location *location)
{
	bool is_near_end = location - stack->locations.items < FRAMES_AT_EACH_END ||
			   vector_last(&stack->locations) - location < FRAMES_AT_EACH_END;
	enum symq_status status = is_near_end && (stack->is_crashed || printer->output->is_full)
					  ? open_value_frame(printer->scene, stack, location, &printer->frame)
					  : SYMQ_ABSENT;

	printer->has_variables = status == SYMQ_FOUND;
	printer->is_intact &= status != SYMQ_ERROR;
}

/* The compiler declares `__func__` and its like in every function that names them. */
static bool is_listed(const struct variable_printer *printer, const struct variable *variable, size_t depth)
{
	return variable->depth == depth &&
	       (variable->is_argument || (printer->output->is_full && !equal(variable->name, "__func__") &&
					  !ends_with(variable->name, "_FUNCTION__")));
}

/* Where the variables and the lines disagree on what is inlined, neither can say whose a variable is. */
static bool has_frame(const struct variable_printer *printer, size_t count)
{
	return printer->has_variables && printer->frame.variables.frame_count == count;
}

static bool read_variable(struct variable_printer *printer, const struct variable *variable, struct place *place,
			  struct value *value)
{
	struct type type;

	if (!type_by_number(printer->frame.function.index, variable->type, &type))
		return printer->is_intact = false;
	find_variable(&printer->frame, variable, place);
	*value = value_in_place(&type, place);
	return true;
}

static struct shown_value put_value(struct variable_printer *printer, text *buffer, const struct value *value)
{
	const struct output *output = printer->output;
	struct value_style style = { .machine = &printer->scene->machine,
				     .space = printer->scene->space,
				     .demangle = output->demangle,
				     .shows_contents = output->is_full,
				     .limit = printer->cost < MAX_STACK_COST ? MAX_VARIABLE_COST : 0 };
	struct shown_value shown = (output->json ? put_json_value : put_text_value)(buffer, &style, value);

	printer->cost += shown.cost;
	printer->is_intact &= shown.is_intact;
	return shown;
}

void put_json_variables(void *context, size_t number, size_t count)
{
	struct variable_printer *printer = context;
	text *buffer = &printer->output->buffer;
	auto_text text type = { 0 };
	struct place place;
	struct value value;

	if (!has_frame(printer, count))
		return;
	open_json_list(buffer, "variables");
	vector_each (variable, &printer->frame.variables.list) {
		if (!is_listed(printer, variable, count - 1 - number) ||
		    !read_variable(printer, variable, &place, &value))
			continue;
		type.count = 0;
		printer->is_intact &= put_type(&type, &value.type);
		open_json_item(buffer);
		put_json_field(buffer, "name", variable->name);
		put_json_field(buffer, "type", text_string(&type));
		put_json_bool(buffer, "argument", variable->is_argument);
		put_value(printer, buffer, &value);
		put_char(buffer, '}');
	}
	put_char(buffer, ']');
}

/* Items that share lines, as far as they fit. */
struct line_filler {
	struct output *output;
	size_t margin;
	size_t width; /* of the open line; 0 if there is none */
};

static void end_line(struct line_filler *filler)
{
	if (filler->width)
		put_char(&filler->output->buffer, '\n');
	filler->width = 0;
}

static void add_item(struct line_filler *filler, text *item, bool is_dim)
{
	text *buffer = &filler->output->buffer;

	if (filler->width + item->count > LINE_WIDTH)
		end_line(filler);
	if (filler->width)
		put(buffer, ", ");
	else
		put_repeated(buffer, ' ', filler->margin);
	filler->width += (filler->width ? strlen(", ") : filler->margin) + item->count;
	if (is_dim)
		put_coloured(filler->output, DIM, text_string(item));
	else
		put(buffer, text_string(item));
}

void put_text_variables(struct variable_printer *printer, size_t number, size_t count, size_t margin)
{
	struct line_filler filler = { printer->output, margin };
	auto_text text item = { 0 };
	struct place place;
	struct value value;

	if (!has_frame(printer, count))
		return;
	vector_each (variable, &printer->frame.variables.list) {
		/* A parameter without a name is one that the function does not use. */
		if (!is_listed(printer, variable, count - 1 - number) || !*variable->name ||
		    !read_variable(printer, variable, &place, &value))
			continue;
		item.count = 0;
		put(&item, variable->is_argument ? "" : "local ");
		put_printable(&item, variable->name);
		put(&item, " = ");

		struct shown_value shown = put_value(printer, &item, &value);

		if (!variable->is_argument)
			end_line(&filler);
		add_item(&filler, &item, shown.is_absent);
	}
	end_line(&filler);
}

/* As far as they are known. A log has more than the general ones. */
static size_t list_registers(const struct variable_printer *printer, const struct stack *stack,
			     const struct location *location, struct register_value own[REGISTER_COUNT],
			     const struct register_value **registers)
{
	const struct architecture *architecture = printer->scene->machine.architecture;
	const struct crash *crash = printer->scene->crash;
	size_t count = 0;

	*registers = location->state ? own : crash->registers.items;
	if (!printer->output->is_full || location->is_unreliable)
		return 0;
	if (!location->state)
		return has_logged_registers(stack, location) ? crash->registers.count : 0;

	struct symq_registers known = frame_registers(location->state);

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (register_is_known(&known, number) && architecture->register_names[number]) {
			snprintf(own[count].name, sizeof(own->name), "%s", architecture->register_names[number]);
			own[count++].value = known.values[number];
		}
	return count;
}

void put_text_registers(struct variable_printer *printer, const struct stack *stack, const struct location *location,
			size_t margin)
{
	struct register_value own[REGISTER_COUNT];
	const struct register_value *registers;
	struct output *output = printer->output;
	/* The few that a caller has are mostly its variables again. */
	size_t count = location->resolution->is_return ? 0 : list_registers(printer, stack, location, own, &registers);

	for (size_t i = 0; i < count; i++) {
		put_repeated(&output->buffer, ' ', i % REGISTERS_PER_LINE ? 2 : margin);
		set_colour(output, DIM);
		put_repeated(&output->buffer, ' ', 4 - strnlen(registers[i].name, 4));
		put_printable(&output->buffer, registers[i].name);
		put_format(&output->buffer, " %016" PRIx64, registers[i].value);
		set_colour(output, PLAIN);
		put(&output->buffer, (i + 1) % REGISTERS_PER_LINE && i + 1 < count ? "" : "\n");
	}
}

void put_json_registers(struct variable_printer *printer, const struct stack *stack, const struct location *location)
{
	struct register_value own[REGISTER_COUNT];
	const struct register_value *registers;
	text *buffer = &printer->output->buffer;
	size_t count = list_registers(printer, stack, location, own, &registers);

	if (count)
		put_json_key(buffer, "registers");
	for (size_t i = 0; i < count; i++) {
		put(buffer, i ? "," : "{");
		put_json_string(buffer, registers[i].name);
		put_format(buffer, ":\"0x%" PRIx64 "\"%s", registers[i].value, i + 1 < count ? "" : "}");
	}
}

const char *why_no_variables(const struct target *build)
{
	if (!build || !build->index || index_component_state(build->index, CHUNK_VARIABLES) == COMPONENT_NOT_READ)
		return NULL;
	return cold_chunk_advice(build->index, CHUNK_VARIABLES);
}

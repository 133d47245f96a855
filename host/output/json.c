#include "output/json.h"

#include <jansson.h>
#include <math.h>

#define SCHEMA 1

/* Rows are written one at a time, a line each, so that a large report is never held as a tree. */
typedef struct {
    GString *out;
    const Flat *flat;
    const Graph *graph;
    const Selection *selection;
    bool *listed;    /* by id */
    bool *mentioned; /* by id: an arc or a cycle that was written names it */
} Writer;

static const char *const KINDS[] = {
    [FLAT_FUNCTION] = "function",
    [FLAT_INLINED] = "inlined",
    [FLAT_PROFILER] = "profiler",
    [FLAT_UNKNOWN] = "unknown",
    [FLAT_BLOCKED] = "blocked",
    [FLAT_OTHER_STATE] = "other_security_state",
    [FLAT_INTERRUPT] = "interrupt",
    [FLAT_UNKNOWN_CALLER] = "unknown_caller",
    [FLAT_CUT] = "cut",
};

static const char *const STACKS[] = {
    [STACKS_UNPATCHED] = "unpatched",
    [STACKS_STALE] = "stale",
    [STACKS_DAMAGED] = "damaged",
    [STACKS_SAMPLED] = "sampled",
};

static json_t *text(const char *bytes)
{
    if (bytes == NULL) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static json_t *count(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *count_if(bool known, uint64_t value)
{
    return known ? count(value) : json_null();
}

static json_t *amount(double value)
{
    bool whole = value == floor(value) && value < 0x1p63;
    return whole ? count((uint64_t)value) : isfinite(value) ? json_real(value) : json_null();
}

static json_t *error_bar(double error)
{
    return amount(round(error * 100) / 100);
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

static void append_value(GString *out, json_t *value, size_t flags)
{
    json_dump_callback(value, append_bytes, out,
                       flags | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
}

static void begin_array(GString *out, const char *key)
{
    g_string_append_printf(out, ",\n \"%s\": [", key);
}

static void append_item(GString *out, json_t *item)
{
    g_string_append(out, out->str[out->len - 1] == '[' ? "\n  " : ",\n  ");
    append_value(out, item, 0);
}

static void end_array(GString *out)
{
    g_string_append_c(out, ']');
}

static json_t *heading(const Flat *flat, const Graph *graph)
{
    const Profile *profile = flat->profile;
    bool timed = profile->dimension[0] == '\0';
    double seconds = profile->rate > 0 ? (double)flat->samples / profile->rate : profile->seconds;
    json_t *object = json_pack("{si ss}", "schema", SCHEMA, "unit", "samples");
    set(object, "samples", count(flat->samples));
    set(object, "seconds", timed ? json_real(seconds) : json_null());
    set(object, "rate", flat->period > 0 ? amount(1 / flat->period) : json_null());
    set(object, "dimension", text(timed ? "seconds" : profile->dimension));
    set(object, "emulated", json_boolean(profile->emulated));
    set(object, "cycles", count_if(profile->cycles > 0 && !profile->emulated, profile->cycles));
    set(object, "sampler_seconds",
        profile->sampler_seconds > 0 ? json_real(profile->sampler_seconds) : json_null());
    set(object, "dropped_calls", count(profile->dropped_calls));
    set(object, "arc_bytes_needed",
        count_if(profile->arc_bytes_needed > 0, profile->arc_bytes_needed));
    set(object, "stray_calls", count(flat->stray_calls));
    set(object, "stacks", text(STACKS[profile->stacks.state]));
    set(object, "totals",
        text(graph == NULL              ? NULL
             : graph_is_measured(graph) ? "measured"
                                        : "estimated"));
    set(object, "program", text(flat->program->path));
    set(object, "by", text(flat_grain_name(flat->grain)));
    return object;
}

static json_t *identify(const Flat *flat, uint32_t id)
{
    const FlatRow *row = flat_row(flat, id);
    bool is_file = flat->grain == FLAT_BY_FILE && row->kind == FLAT_FUNCTION;
    json_t *object = json_object();
    set(object, "id", count(id));
    set(object, "kind", text(is_file ? "file" : KINDS[row->kind]));
    set(object, "name", text(row->name));
    set(object, "file", text(row->file));
    return object;
}

static void set_place(json_t *object, const Flat *flat, const FlatRow *row)
{
    if (flat->grain != FLAT_BY_FUNCTION && row->source != PROGRAM_NONE) {
        set(object, "path", text(program_source(flat->program, row->source)->path));
    }
    if (flat->grain == FLAT_BY_LINE || flat->grain == FLAT_BY_ADDRESS) {
        set(object, "line", count_if(row->line != 0, row->line));
    }
    bool whole_function = flat->grain == FLAT_BY_FUNCTION && row->kind != FLAT_INLINED;
    if (row->end > 0 &&
        (whole_function || flat->grain == FLAT_BY_ADDRESS || row->kind == FLAT_UNKNOWN)) {
        set(object, "address", count(row->start));
        set(object, "size", count(row->end - row->start));
    }
}

static json_t *blockers(const Profile *profile)
{
    json_t *names = json_array();
    for (guint i = 0; i < profile->blockers->len; i++) {
        json_array_append_new(names, text(g_ptr_array_index(profile->blockers, i)));
    }
    return names;
}

static json_t *row_object(const Writer *writer, uint32_t id)
{
    const FlatRow *row = flat_row(writer->flat, id);
    json_t *object = identify(writer->flat, id);
    set_place(object, writer->flat, row);
    set(object, "self", amount(row->self));
    set(object, "error", error_bar(flat_error(writer->flat, row)));
    set(object, "total", amount(writer->graph ? graph_total(writer->graph, id) : row->self));
    if (writer->graph != NULL && graph_is_measured(writer->graph)) {
        set(object, "total_error", error_bar(graph_error(writer->graph, id)));
    }
    set(object, "calls", count_if(row->counted, row->calls));
    if (row->incomplete) {
        set(object, "incomplete", json_true());
    }
    if (writer->graph != NULL && writer->graph->nodes[id].cycle != PROGRAM_NONE) {
        set(object, "cycle", count(writer->graph->nodes[id].cycle + 1));
    }
    if (row->kind == FLAT_BLOCKED) {
        set(object, "blockers", blockers(writer->flat->profile));
    }
    return object;
}

static json_t *line_object(const Program *program, const ListingLine *line)
{
    const ProgramSource *source = program_source(program, line->source);
    return json_pack("{so so so so so}", "file", text(source->name), "path", text(source->path),
                     "line", count(line->line), "self", amount(line->self), "text",
                     text(listing_text(line)));
}

static void set_listing(json_t *object, const Program *program, const Listing *listing)
{
    json_t *lines = json_array();
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = &g_array_index(listing->lines, ListingLine, i);
        json_array_append_new(lines, line_object(program, line));
    }
    set(object, "lines", lines);
    json_t *instructions = json_array();
    for (guint i = 0; i < listing->instructions->len; i++) {
        const ListingInstruction *at = &g_array_index(listing->instructions, ListingInstruction, i);
        json_array_append_new(instructions,
                              json_pack("{so so so}", "address", count(at->start), "self",
                                        amount(at->self), "text", text(at->text)));
    }
    set(object, "instructions", instructions);
}

/* Keeps `self` adding up to `samples` when rows are filtered out. */
static json_t *others_object(const Writer *writer)
{
    double self = writer->selection->hidden_self;
    double error = flat_error(writer->flat, &(FlatRow){.self = self});
    return json_pack("{so ss ss sn so so so sn so}", "id", count(writer->flat->rows->len), "kind",
                     "others", "name", "<others>", "file", "self", amount(self), "error",
                     error_bar(error), "total", amount(self), "calls", "rows",
                     count(writer->selection->hidden_rows));
}

static void append_rows(const Writer *writer, const GPtrArray *listings)
{
    begin_array(writer->out, "functions");
    for (guint i = 0; i < writer->selection->ids->len; i++) {
        uint32_t id = selection_id(writer->selection, i);
        json_t *object = row_object(writer, id);
        if (listings != NULL) {
            set_listing(object, writer->flat->program, g_ptr_array_index(listings, i));
        }
        append_item(writer->out, object);
        writer->listed[id] = true;
    }
    if (writer->selection->hidden_rows > 0) {
        append_item(writer->out, others_object(writer));
    }
    end_array(writer->out);
}

static json_t *arc_object(const Flat *flat, const GraphArc *arc)
{
    const FlatRow *callee = flat_row(flat, arc->callee);
    bool never_made = arc->evidence == GRAPH_STATIC && callee->counted && !callee->incomplete;
    json_t *object = json_object();
    set(object, "caller", count(arc->caller));
    set(object, "callee", count(arc->callee));
    set(object, "calls", count_if(arc->evidence == GRAPH_COUNTED || never_made, arc->calls));
    set(object, "samples", amount(arc->self + arc->children));
    if (arc->evidence == GRAPH_STATIC) {
        set(object, "static", json_true());
    } else if (callee->incomplete) {
        set(object, "incomplete", json_true());
    }
    return object;
}

static void append_arcs(const Writer *writer)
{
    const bool *ignored = writer->selection->ignored;
    begin_array(writer->out, "arcs");
    for (guint i = 0; writer->graph != NULL && i < writer->graph->arcs->len; i++) {
        const GraphArc *arc = graph_arc(writer->graph, i);
        if ((writer->listed[arc->caller] || writer->listed[arc->callee]) && !ignored[arc->caller] &&
            !ignored[arc->callee]) {
            append_item(writer->out, arc_object(writer->flat, arc));
            writer->mentioned[arc->caller] = writer->mentioned[arc->callee] = true;
        }
    }
    end_array(writer->out);
}

static void append_cycles(const Writer *writer)
{
    begin_array(writer->out, "recursion");
    for (guint i = 0; writer->graph != NULL && i < writer->graph->cycles->len; i++) {
        const GraphCycle *cycle = graph_cycle(writer->graph, i);
        json_t *members = json_array();
        for (uint32_t member = 0; member < cycle->member_count; member++) {
            uint32_t id = writer->graph->members[cycle->first_member + member];
            if (writer->listed[id]) {
                json_array_append_new(members, count(id));
            }
        }
        if (json_array_size(members) > 0) {
            append_item(writer->out, json_pack("{so so so so sO}", "cycle", count(i + 1), "self",
                                               amount(cycle->self), "total",
                                               amount(cycle->self + cycle->children), "calls",
                                               count(cycle->calls), "members", members));
        }
        json_decref(members);
    }
    end_array(writer->out);
}

static void append_neighbours(const Writer *writer)
{
    begin_array(writer->out, "neighbours");
    for (uint32_t id = 0; id < writer->flat->rows->len; id++) {
        if (writer->mentioned[id] && !writer->listed[id]) {
            append_item(writer->out, identify(writer->flat, id));
        }
    }
    end_array(writer->out);
}

/* Leaves the object open. */
static void begin_report(GString *out, const Flat *flat, const Graph *graph,
                         const Selection *selection, const GPtrArray *listings)
{
    guint rows = flat->rows->len;
    Writer writer = {out, flat, graph, selection, g_new0(bool, rows), g_new0(bool, rows)};
    g_string_append_c(out, '{');
    append_value(out, heading(flat, graph), JSON_EMBED);
    append_rows(&writer, listings);
    append_arcs(&writer);
    append_cycles(&writer);
    append_neighbours(&writer);
    g_free(writer.listed);
    g_free(writer.mentioned);
}

void json_report(GString *out, const Flat *flat, const Graph *graph, const Selection *selection,
                 const GPtrArray *listings)
{
    begin_report(out, flat, graph, selection, listings);
    g_string_append(out, "}\n");
}

static json_t *node_object(const Tree *tree, uint32_t index)
{
    const TreeNode *node = tree_node(tree, index);
    json_t *object = json_object();
    set(object, "id", count(index));
    set(object, "parent", count_if(node->parent != PROGRAM_NONE, node->parent));
    set(object, "function", count(node->row));
    set(object, "name", text(flat_row(tree->flat, node->row)->name));
    set(object, "self", amount(node->self));
    set(object, "total", amount(node->total));
    set(object, "error", error_bar(tree_error(tree, node)));
    if (node->handler) {
        set(object, "handler", json_true());
    }
    if (node->restored) {
        set(object, "restored", json_true());
    }
    return object;
}

void json_tree_report(GString *out, const Graph *graph, const Selection *rows, const Tree *tree,
                      const Selection *nodes)
{
    begin_report(out, graph->flat, graph, rows, NULL);
    g_string_append_printf(out, ",\n \"view\": \"%s\"", tree->bottom_up ? "bottom-up" : "top-down");
    begin_array(out, "tree");
    for (guint i = 0; i < nodes->ids->len; i++) {
        append_item(out, node_object(tree, selection_id(nodes, i)));
    }
    end_array(out);
    g_string_append(out, "}\n");
}

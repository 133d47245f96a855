#include "unwind/rows.h"

#define NO_OVERRIDE FWPROF_OVERRIDE_RULE
#define NUMBER_UNKNOWN 1

/* A region ends early enough for the next function's rules and overrides to fit their fields. */
#define RULES_BEFORE_SPLIT (FWPROF_OVERRIDE_RULE - 16)
#define OVERRIDES_BEFORE_SPLIT 32768
#define LONGEST_GAP 2048

#define LONGEST_PADDING 14
#define LONGEST_ROW 16384 /* the walker compares only the low 16 bits of addresses */

typedef struct {
    Rows *rows;
    RowsRegion *region;
    bool ends_in_call; /* the latest function does */
    uint32_t page;     /* of the latest instruction */
    uint8_t override;  /* that holds there */
    bool may_be_brief; /* it began at that instruction */
} Builder;

static Rule rule_numbered(const Builder *builder, guint number)
{
    return g_array_index(builder->rows->rules, Rule, builder->region->first_rule + number);
}

static uint8_t number_of(const Builder *builder, Rule rule)
{
    guint count = builder->rows->rules->len - builder->region->first_rule;
    for (guint number = 0; number < count; number++) {
        if (rule_equal(rule, rule_numbered(builder, number))) {
            return (uint8_t)number;
        }
    }
    if (count == FWPROF_OVERRIDE_RULE) {
        return NUMBER_UNKNOWN;
    }
    g_array_append_val(builder->rows->rules, rule);
    return (uint8_t)count;
}

static void start_region(Builder *builder, uint32_t address, bool own_rules)
{
    Rows *rows = builder->rows;
    RowsRegion region = {
        address, address, own_rules ? rows->rules->len : builder->region->first_rule,
        g_array_new(FALSE, FALSE, sizeof(Row)), g_array_new(FALSE, FALSE, sizeof(Override))};
    g_array_append_val(rows->regions, region);
    builder->region = &g_array_index(rows->regions, RowsRegion, rows->regions->len - 1);
    builder->override = NO_OVERRIDE;
    number_of(builder, RULE_AT_ENTRY);
    number_of(builder, RULE_UNKNOWN);
}

static void add_row(Builder *builder, uint32_t address, Rule rule)
{
    Row row = {address, number_of(builder, rule)};
    g_array_append_val(builder->region->rows, row);
    builder->rows->count++;
}

static void add_override(Builder *builder, uint32_t address, uint8_t number)
{
    Override override = {address, number};
    g_array_append_val(builder->region->overrides, override);
    builder->override = number;
}

/* That of its first call; without one, that of most of its instructions, if there is a majority. */
static Rule first_rule(const Body *body)
{
    Rule leader = RULE_AT_ENTRY;
    uint32_t lead = 0;
    for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
        const Halfword *halfword = body_halfword(body, address);
        if (halfword->call) {
            return halfword->call_rule;
        }
        if (halfword_may_run(halfword) && address != body->start) {
            leader = lead == 0 ? halfword->rule : leader;
            lead = rule_equal(leader, halfword->rule) ? lead + 1 : lead - 1;
        }
    }
    return leader;
}

/* Rows have to be right only at return addresses. */
static void add_rows(Builder *builder, const Body *body)
{
    uint32_t start = (uint32_t)body->start | 1;
    Rule rule = first_rule(body);
    builder->ends_in_call = false;
    for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
        const Halfword *halfword = body_halfword(body, address);
        if (address > start + LONGEST_ROW) {
            add_row(builder, start, rule);
            start = address;
        }
        if (halfword->call) {
            uint32_t back = address + body_decode(body, address).size;
            builder->ends_in_call = back == body->end;
            if (!rule_equal(rule, halfword->call_rule)) {
                add_row(builder, start, rule);
                start = MIN(back, body->end - 2);
                rule = halfword->call_rule;
            }
        }
    }
    rule.size |= builder->ends_in_call ? FWPROF_RULE_ENDS_IN_CALL : 0;
    add_row(builder, start, rule);
}

static void cover_instruction(Builder *builder, uint32_t address, Rule rule, Rule usual)
{
    uint32_t page = (address - builder->region->start) >> FWPROF_OVERRIDE_PAGE_BITS;
    builder->override = page == builder->page ? builder->override : NO_OVERRIDE;
    builder->page = page;
    bool overridden = builder->override != NO_OVERRIDE;
    bool may_be_brief = overridden && builder->may_be_brief;
    builder->may_be_brief = false;
    if (rule_equal(rule, overridden ? rule_numbered(builder, builder->override) : usual)) {
        return;
    }
    if (!rule_equal(rule, usual)) {
        add_override(builder, address, number_of(builder, rule));
        builder->may_be_brief = true;
    } else if (may_be_brief) {
        GArray *overrides = builder->region->overrides;
        g_array_index(overrides, Override, overrides->len - 1).rule |= FWPROF_OVERRIDE_BRIEF;
        builder->override = NO_OVERRIDE;
    } else {
        add_override(builder, address, NO_OVERRIDE);
    }
}

static void add_overrides(Builder *builder, const Body *body, guint row)
{
    const GArray *rows = builder->region->rows;
    for (uint32_t address = (uint32_t)body->start; address < body->end; address += 2) {
        while (row + 1 < rows->len && g_array_index(rows, Row, row + 1).address <= address) {
            row++;
        }
        if (halfword_may_run(body_halfword(body, address))) {
            uint8_t number = g_array_index(rows, Row, row).rule;
            Rule usual =
                rule_numbered(builder, address == body->start ? FWPROF_RULE_AT_ENTRY : number);
            usual.size &= (uint16_t)~FWPROF_RULE_ENDS_IN_CALL;
            cover_instruction(builder, address, body_halfword(body, address)->rule, usual);
        }
    }
}

static void go_on_to(Builder *builder, uint32_t start)
{
    const RowsRegion *region = builder->region;
    if (region == NULL) {
        start_region(builder, start, true);
        return;
    }
    bool overlaps = start < region->end; /* a call returns to `start`, so no region may end there */
    bool many_rules = builder->rows->rules->len - region->first_rule > RULES_BEFORE_SPLIT;
    if (overlaps) {
        return;
    }
    if (many_rules || start - region->end > LONGEST_GAP ||
        region->overrides->len > OVERRIDES_BEFORE_SPLIT) {
        start_region(builder, start, many_rules);
    } else if (start - region->end > LONGEST_PADDING) { /* it may be code that has no symbol */
        add_row(builder, region->end | 1, RULE_UNKNOWN);
        cover_instruction(builder, region->end, RULE_UNKNOWN, RULE_AT_ENTRY);
    }
}

Rows *rows_new(const Code *code)
{
    Rows *rows = g_new0(Rows, 1);
    rows->regions = g_array_new(FALSE, FALSE, sizeof(RowsRegion));
    rows->rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    Builder builder = {.rows = rows};
    for (guint i = 0; i < code->bodies->len; i++) {
        const Body *body = code_body(code, i);
        go_on_to(&builder, (uint32_t)body->start);
        guint first_row = builder.region->rows->len;
        add_rows(&builder, body);
        add_overrides(&builder, body, first_row);
        builder.region->end = body->end + (builder.ends_in_call ? 2 : 0);
    }
    return rows;
}

void rows_free(Rows *rows)
{
    for (guint i = 0; i < rows->regions->len; i++) {
        g_array_unref(g_array_index(rows->regions, RowsRegion, i).rows);
        g_array_unref(g_array_index(rows->regions, RowsRegion, i).overrides);
    }
    g_array_unref(rows->regions);
    g_array_unref(rows->rules);
    g_free(rows);
}

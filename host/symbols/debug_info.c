#include "symbols/debug_info.h"

#include "symbols/debug_tables.h"
#include "symbols/line_program.h"
#include "symbols/names.h"

#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#include <string.h>

#define REFERENCE_HOPS 8 /* from a copy to its origin, to that one's declaration, and so on */

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Dwarf_Die, dwarf_dealloc_die, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Dwarf_Attribute, dwarf_dealloc_attribute, NULL)

/* One compilation unit. */
typedef struct {
    Program *program;
    DebugTables *tables;
    Dwarf_Debug debug;
    GBytes **line_section; /* NULL until a unit needs it */
    bool wants_inlines;
    Dwarf_Die root;
    Dwarf_Half version;
    Dwarf_Line_Context lines;
    char **paths;
    Dwarf_Signed path_count;
    Dwarf_Unsigned first_path; /* the number that the unit gives to paths[0] */
    uint32_t *sources;         /* for each path: its index in the program plus 1, once it is used */
    uint32_t line_at_zero;
} Unit;

typedef struct {
    Dwarf_Die die;
    uint32_t inside; /* the inlined copy that holds it */
} Pending;

/* Without a handler, libdwarf aborts on an error. With one, the call just fails. */
static void on_error(Dwarf_Error error, Dwarf_Ptr debug)
{
    if (*(Dwarf_Debug *)debug != NULL) {
        dwarf_dealloc_error(*(Dwarf_Debug *)debug, error);
    }
}

static uint32_t source_of(Unit *unit, Dwarf_Unsigned number)
{
    Dwarf_Unsigned index = number - unit->first_path;
    if (index >= (Dwarf_Unsigned)unit->path_count) {
        return PROGRAM_NONE;
    }
    if (unit->sources[index] == 0) {
        Dwarf_Form_Data16 *md5 = NULL;
        dwarf_srclines_files_data_b(unit->lines, (Dwarf_Signed)number, NULL, NULL, NULL, NULL, &md5,
                                    NULL);
        unit->sources[index] =
            debug_tables_source(unit->tables, unit->paths[index], (const uint8_t *)md5) + 1;
    }
    return unit->sources[index] - 1;
}

static Dwarf_Attribute attribute_of(Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Attribute attribute = NULL;
    return dwarf_attr(die, name, &attribute, NULL) == DW_DLV_OK ? attribute : NULL;
}

/* See line_program.h. */
static GByteArray *default_rows(const Unit *unit)
{
    g_auto(Dwarf_Attribute) table = attribute_of(unit->root, DW_AT_stmt_list);
    Dwarf_Off offset = 0;
    if (unit->first_path != 0 || unit->path_count < 2 || table == NULL ||
        dwarf_global_formref(table, &offset, NULL) != DW_DLV_OK) {
        return g_byte_array_new();
    }
    if (*unit->line_section == NULL) {
        *unit->line_section = line_program_section(unit->program);
    }
    return line_program_default_rows(unit->program, *unit->line_section, offset);
}

static void read_rows(Unit *unit)
{
    g_autoptr(GByteArray) in_first_file = default_rows(unit);
    Dwarf_Line *rows = NULL;
    Dwarf_Signed count = 0;
    dwarf_srclines_from_linecontext(unit->lines, &rows, &count, NULL);
    for (Dwarf_Signed i = 0; i < count; i++) {
        Dwarf_Addr address = 0;
        Dwarf_Unsigned file = 0;
        Dwarf_Unsigned line = 0;
        Dwarf_Bool ends = false;
        dwarf_lineaddr(rows[i], &address, NULL);
        dwarf_lineendsequence(rows[i], &ends, NULL);
        if (ends) {
            debug_tables_end_sequence(unit->tables, address);
            continue;
        }
        dwarf_line_srcfileno(rows[i], &file, NULL);
        file = i < in_first_file->len && in_first_file->data[i] ? 1 : file;
        dwarf_lineno(rows[i], &line, NULL);
        debug_tables_line(unit->tables,
                          (ProgramLine){address, source_of(unit, file), (uint32_t)line});
    }
}

static Dwarf_Die origin_of(const Unit *unit, Dwarf_Die die)
{
    g_auto(Dwarf_Attribute) reference = attribute_of(die, DW_AT_abstract_origin);
    reference = reference != NULL ? reference : attribute_of(die, DW_AT_specification);
    Dwarf_Off offset = 0;
    Dwarf_Die origin = NULL;
    if (reference != NULL && dwarf_global_formref(reference, &offset, NULL) == DW_DLV_OK) {
        dwarf_offdie_b(unit->debug, offset, true, &origin, NULL);
    }
    return origin;
}

static Dwarf_Unsigned number_of(Dwarf_Die die, Dwarf_Half name, Dwarf_Unsigned otherwise)
{
    g_auto(Dwarf_Attribute) attribute = attribute_of(die, name);
    Dwarf_Unsigned number = 0;
    Dwarf_Signed constant = 0;
    if (attribute != NULL && dwarf_formudata(attribute, &number, NULL) == DW_DLV_OK) {
        return number;
    }
    bool implicit = attribute != NULL && dwarf_formsdata(attribute, &constant, NULL) == DW_DLV_OK;
    return implicit ? (Dwarf_Unsigned)constant : otherwise;
}

typedef struct {
    char *symbol; /* the mangled name if there is one; libdwarf's */
    uint32_t line;
} Declaration;

static Declaration declaration_of(const Unit *unit, Dwarf_Die die)
{
    char *mangled = NULL;
    char *name = NULL;
    Dwarf_Unsigned line = 0;
    g_auto(Dwarf_Die) origin = NULL;
    for (int hop = 0; die != NULL && mangled == NULL && hop < REFERENCE_HOPS; hop++) {
        line = line != 0 ? line : number_of(die, DW_AT_decl_line, 0);
        dwarf_diename(die, &name, NULL);
        dwarf_die_text(die, DW_AT_MIPS_linkage_name, &mangled, NULL);
        dwarf_die_text(die, DW_AT_linkage_name, &mangled, NULL);
        die = origin_of(unit, die);
        g_clear_pointer(&origin, dwarf_dealloc_die);
        origin = die;
    }
    return (Declaration){mangled != NULL ? mangled : name, (uint32_t)line};
}

static void add_range_list(const Unit *unit, Dwarf_Attribute list, uint32_t copy)
{
    Dwarf_Half form = 0;
    Dwarf_Unsigned where = 0;
    Dwarf_Unsigned count = 0;
    Dwarf_Unsigned offset = 0;
    Dwarf_Rnglists_Head head = NULL;
    dwarf_whatform(list, &form, NULL);
    int found = form == DW_FORM_rnglistx ? dwarf_formudata(list, &where, NULL)
                                         : dwarf_global_formref(list, &where, NULL);
    if (found != DW_DLV_OK ||
        dwarf_rnglists_get_rle_head(list, form, where, &head, &count, &offset, NULL) != DW_DLV_OK) {
        return;
    }
    for (Dwarf_Unsigned i = 0; i < count; i++) {
        unsigned length = 0;
        unsigned kind = DW_RLE_end_of_list;
        Dwarf_Unsigned raw[2] = {0};
        Dwarf_Unsigned range[2] = {0};
        Dwarf_Bool unavailable = false;
        dwarf_get_rnglists_entry_fields_a(head, i, &length, &kind, &raw[0], &raw[1], &unavailable,
                                          &range[0], &range[1], NULL);
        if (!unavailable && kind != DW_RLE_end_of_list && kind != DW_RLE_base_address &&
            kind != DW_RLE_base_addressx) {
            debug_tables_inline_range(unit->tables, (ProgramSpan){range[0], range[1], copy});
        }
    }
    dwarf_dealloc_rnglists_head(head);
}

/* Before DWARF 5. */
static void add_old_range_list(const Unit *unit, Dwarf_Die die, Dwarf_Attribute list, uint32_t copy)
{
    Dwarf_Off offset = 0;
    Dwarf_Ranges *ranges = NULL;
    Dwarf_Signed count = 0;
    if (dwarf_global_formref(list, &offset, NULL) != DW_DLV_OK ||
        dwarf_get_ranges_b(unit->debug, offset, die, NULL, &ranges, &count, NULL, NULL) !=
            DW_DLV_OK) {
        return;
    }
    Dwarf_Addr base = 0;
    dwarf_lowpc(unit->root, &base, NULL);
    for (const Dwarf_Ranges *at = ranges; at < ranges + count; at++) {
        if (at->dwr_type == DW_RANGES_ADDRESS_SELECTION) {
            base = at->dwr_addr2;
        } else if (at->dwr_type == DW_RANGES_ENTRY) {
            ProgramSpan range = {base + at->dwr_addr1, base + at->dwr_addr2, copy};
            debug_tables_inline_range(unit->tables, range);
        }
    }
    dwarf_ranges_dealloc(unit->debug, ranges, count);
}

static bool single_range_of(Dwarf_Die die, ProgramSpan *range)
{
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    Dwarf_Half form = 0;
    enum Dwarf_Form_Class class = DW_FORM_CLASS_UNKNOWN;
    if (dwarf_lowpc(die, &low, NULL) != DW_DLV_OK ||
        dwarf_highpc_b(die, &high, &form, &class, NULL) != DW_DLV_OK) {
        return false;
    }
    range->start = low;
    range->end = class == DW_FORM_CLASS_CONSTANT ? low + high : high;
    return true;
}

static uint32_t add_inline(Unit *unit, Dwarf_Die die, uint32_t parent)
{
    const char *symbol = declaration_of(unit, die).symbol;
    symbol = g_string_chunk_insert_const(unit->program->strings, symbol != NULL ? symbol : "?");
    ProgramInline described = {names_demangle(unit->program, symbol), parent,
                               source_of(unit, number_of(die, DW_AT_call_file, UINT32_MAX)),
                               (uint32_t)number_of(die, DW_AT_call_line, 0)};
    ProgramSpan range = {.index = debug_tables_inline(unit->tables, described)};
    g_auto(Dwarf_Attribute) list = attribute_of(die, DW_AT_ranges);
    if (list != NULL && unit->version >= 5) {
        add_range_list(unit, list, range.index);
    } else if (list != NULL) {
        add_old_range_list(unit, die, list, range.index);
    } else if (single_range_of(die, &range)) {
        debug_tables_inline_range(unit->tables, range);
    }
    return range.index;
}

/* Whether the linker kept a function. One at address 0 must also have the right name. */
static bool was_linked(Unit *unit, Dwarf_Die die)
{
    ProgramSpan range;
    if (!single_range_of(die, &range)) {
        g_auto(Dwarf_Attribute) parts = attribute_of(die, DW_AT_ranges);
        return parts != NULL;
    }
    uint32_t index = program_function_at(unit->program, range.start);
    if (index == PROGRAM_NONE || range.start != 0) {
        return index != PROGRAM_NONE;
    }
    const char *symbol = program_function(unit->program, index)->symbol;
    Declaration declaration = declaration_of(unit, die);
    if (declaration.symbol == NULL || strlen(declaration.symbol) != strcspn(symbol, ".") ||
        !g_str_has_prefix(symbol, declaration.symbol)) {
        return false;
    }
    unit->line_at_zero = MAX(declaration.line, 1);
    return true;
}

/* Returns whether the entry's children are worth a visit. */
static bool visit(Unit *unit, Pending *entry)
{
    Dwarf_Half tag = 0;
    dwarf_tag(entry->die, &tag, NULL);
    if (tag == DW_TAG_subprogram) {
        entry->inside = PROGRAM_NONE;
        return was_linked(unit, entry->die) && unit->wants_inlines;
    }
    if (tag == DW_TAG_inlined_subroutine) {
        entry->inside = add_inline(unit, entry->die, entry->inside);
        return true;
    }
    /* Lambdas and the methods of local classes are inside their types. */
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type;
}

static void push_child(GArray *stack, Dwarf_Die parent, uint32_t inside)
{
    Pending child = {.inside = inside};
    if (dwarf_child(parent, &child.die, NULL) == DW_DLV_OK) {
        g_array_append_val(stack, child);
    }
}

static void walk_entries(Unit *unit)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Pending));
    push_child(stack, unit->root, PROGRAM_NONE);
    while (stack->len > 0) {
        Pending entry = g_array_index(stack, Pending, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        Pending sibling = {.inside = entry.inside};
        if (dwarf_siblingof_b(unit->debug, entry.die, true, &sibling.die, NULL) == DW_DLV_OK) {
            g_array_append_val(stack, sibling);
        }
        if (visit(unit, &entry)) {
            push_child(stack, entry.die, entry.inside);
        }
        dwarf_dealloc_die(entry.die);
    }
}

static void read_unit(Unit *unit)
{
    Dwarf_Unsigned table_version = 0;
    Dwarf_Small table_count = 0;
    if (dwarf_srclines_b(unit->root, &table_version, &table_count, &unit->lines, NULL) !=
        DW_DLV_OK) {
        return;
    }
    if (dwarf_srcfiles(unit->root, &unit->paths, &unit->path_count, NULL) == DW_DLV_OK) {
        unit->first_path = table_version >= 5 ? 0 : 1;
        unit->sources = g_new0(uint32_t, (gsize)unit->path_count);
        read_rows(unit);
        if (unit->wants_inlines || debug_tables_has_doubt(unit->tables)) {
            walk_entries(unit);
        }
        debug_tables_end_unit(unit->tables, unit->line_at_zero);
        for (Dwarf_Signed i = 0; i < unit->path_count; i++) {
            dwarf_dealloc(unit->debug, unit->paths[i], DW_DLA_STRING);
        }
        dwarf_dealloc(unit->debug, unit->paths, DW_DLA_LIST);
        g_free(unit->sources);
    }
    dwarf_srclines_dealloc_b(unit->lines);
}

void debug_info_read(Program *program, bool inlines)
{
    /* We free what we take, so libdwarf need not track it, which would double the time. */
    dwarf_set_de_alloc_flag(0);
    Dwarf_Debug debug = NULL;
    Dwarf_Error failure = NULL;
    if (dwarf_init_path(program->path, NULL, 0, DW_DLC_READ, DW_GROUPNUMBER_ANY, on_error, &debug,
                        &debug, NULL, 0, NULL, &failure) != DW_DLV_OK) {
        return;
    }
    DebugTables *tables = debug_tables_new(program);
    g_autoptr(GBytes) line_section = NULL;
    Dwarf_Half version = 0;
    while (dwarf_next_cu_header_d(debug, true, NULL, &version, NULL, NULL, NULL, NULL, NULL, NULL,
                                  NULL, NULL, NULL) == DW_DLV_OK) {
        g_auto(Dwarf_Die) root = NULL;
        if (dwarf_siblingof_b(debug, NULL, true, &root, NULL) == DW_DLV_OK) {
            read_unit(&(Unit){.program = program,
                              .tables = tables,
                              .debug = debug,
                              .line_section = &line_section,
                              .wants_inlines = inlines,
                              .root = root,
                              .version = version});
        }
    }
    debug_tables_finish(tables);
    dwarf_finish(debug, NULL);
}

#include "unwind/debug_frame.h"

#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>

/* The frame's top, as a register plus a size, from some address up to `end`. */
typedef struct {
    Dwarf_Signed base;
    Dwarf_Signed size;
    Dwarf_Addr end;
} FrameTop;

static FrameTop top_at(Dwarf_Fde entry, uint32_t address)
{
    FrameTop top = {0};
    Dwarf_Small type = 0;
    Dwarf_Signed has_size = 0;
    Dwarf_Ptr block = NULL;
    Dwarf_Addr start = 0;
    Dwarf_Bool more = false;
    Dwarf_Error failure = NULL;
    if (dwarf_get_fde_info_for_cfa_reg3_b(entry, address, &type, &has_size, &top.base, &top.size,
                                          &block, &start, &more, &top.end, &failure) != DW_DLV_OK ||
        type != DW_EXPR_OFFSET) {
        return (FrameTop){.end = UINT64_MAX};
    }
    top.end = more ? top.end : UINT64_MAX;
    return top;
}

static void compare(DebugFrameVerdict *verdict, const Body *body, Halfword *call, FrameTop top)
{
    Rule rule = call->call_rule;
    Dwarf_Signed base = rule.size & FWPROF_RULE_FROM_R7 ? REGISTER_R7 : REGISTER_SP;
    /* No function calls with an empty frame, but assembly often has an entry that says so. */
    if (rule.return_at >= 0 || top.base != base || top.size == 0) {
        return;
    }
    verdict->compared++;
    if (top.size != (rule.size & ~FWPROF_RULE_FLAGS)) {
        call->call_rule = RULE_UNKNOWN;
        verdict->first_disputed = verdict->disputed++ ? verdict->first_disputed : body->function;
    }
}

static void check_entry(DebugFrameVerdict *verdict, const Code *code, Dwarf_Fde entry)
{
    Dwarf_Addr start = 0;
    Dwarf_Unsigned size = 0;
    Dwarf_Error failure = NULL;
    dwarf_get_fde_range(entry, &start, &size, NULL, NULL, NULL, NULL, NULL, &failure);
    /* The linker leaves the entries of discarded functions at 0. Some of libgcc's are odd. */
    Body *body = start > 1 ? code_body_at(code, (uint32_t)start) : NULL;
    if (body == NULL) {
        return;
    }
    FrameTop top = {0};
    for (uint32_t address = ((uint32_t)start + 1) & ~1U; address < MIN(start + size, body->end);
         address += 2) {
        Halfword *halfword = body_halfword(body, address);
        if (halfword->call && address + 4 != body->function->hook_return) {
            top = address < top.end ? top : top_at(entry, address);
            compare(verdict, body, halfword, top);
        }
    }
}

DebugFrameVerdict debug_frame_check(Code *code)
{
    DebugFrameVerdict verdict = {0};
    Dwarf_Debug debug = NULL;
    Dwarf_Error failure = NULL;
    if (dwarf_init_path(code->program->path, NULL, 0, DW_DLC_READ, DW_GROUPNUMBER_ANY, NULL, NULL,
                        &debug, NULL, 0, NULL, &failure) != DW_DLV_OK) {
        return verdict;
    }
    Dwarf_Cie *common = NULL;
    Dwarf_Fde *entries = NULL;
    Dwarf_Signed common_count = 0;
    Dwarf_Signed count = 0;
    if (dwarf_get_fde_list(debug, &common, &common_count, &entries, &count, &failure) ==
        DW_DLV_OK) {
        for (Dwarf_Signed i = 0; i < count; i++) {
            check_entry(&verdict, code, entries[i]);
        }
        dwarf_fde_cie_list_dealloc(debug, common, common_count, entries, count);
    }
    dwarf_finish(debug, &failure);
    return verdict;
}

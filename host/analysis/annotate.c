#include "analysis/annotate.h"

#include "analysis/hits.h"
#include "model/sort.h"

#define LONGEST_FILLED_GAP 8
#define LINES_BEFORE 1 /* a function's code starts at its brace, often a line below its name */

typedef struct {
    uint64_t function; /* the sorting key */
    uint64_t start;
    uint64_t end;
    double count;
} Piece;

typedef struct {
    uint64_t key; /* the file's rank, then the line */
    ListingLine line;
} RankedLine;

static void add_piece(G_GNUC_UNUSED Flat *flat, const Hit *hit, void *pieces)
{
    Piece piece = {hit->span.index, hit->start, hit->end, hit->count};
    g_array_append_val(pieces, piece);
}

GArray *annotate_gather(const Program *program, const Profile *profile)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_autoptr(Flat) others = flat_new(program, profile, FLAT_BY_FUNCTION);
    hits_distribute(others, add_piece, pieces);
    sort_by_key(pieces);
    return pieces;
}

static double part_of(const Piece *piece, uint64_t start, uint64_t end)
{
    uint64_t shared = MIN(end, piece->end) - MAX(start, piece->start);
    return piece->count * (double)shared / (double)(piece->end - piece->start);
}

static void add_to_instructions(GArray *instructions, const Piece *piece)
{
    for (guint i = MAX(sort_count_up_to(instructions, piece->start), 1) - 1; i < instructions->len;
         i++) {
        ListingInstruction *instruction = &g_array_index(instructions, ListingInstruction, i);
        if (instruction->start >= piece->end) {
            return;
        }
        instruction->self += part_of(piece, instruction->start, instruction->end);
    }
}

/* Appends a line for each stretch of the piece. */
static void add_to_lines(const Program *program, uint32_t own_source, const Piece *piece,
                         GArray *ranked)
{
    for (uint64_t at = piece->start; at < piece->end;) {
        ProgramSpan span = program_line_at(program, at);
        if (span.index != PROGRAM_NONE) {
            const ProgramLine *line = &g_array_index(program->lines, ProgramLine, span.index);
            uint64_t rank = line->source == own_source ? 0 : line->source + 1;
            RankedLine next = {rank << 32 | line->line,
                               {line->source, line->line, part_of(piece, at, span.end), NULL}};
            g_array_append_val(ranked, next);
        }
        at = span.end;
    }
}

/* The source that has the function's file name. */
static uint32_t own_source_of(const Program *program, const ProgramFunction *function)
{
    for (uint64_t at = function->start; at < function->end;) {
        ProgramSpan span = program_line_at(program, at);
        if (span.index != PROGRAM_NONE) {
            uint32_t source = g_array_index(program->lines, ProgramLine, span.index).source;
            if (g_strcmp0(program_source(program, source)->name, function->file) == 0) {
                return source;
            }
        }
        at = span.end;
    }
    return PROGRAM_NONE;
}

static void append_line(GArray *lines, ListingLine line)
{
    ListingLine *last = lines->len > 0 ? &g_array_index(lines, ListingLine, lines->len - 1) : NULL;
    bool same_file = last != NULL && last->source == line.source;
    if (same_file && last->line == line.line) {
        last->self += line.self;
        return;
    }
    bool joins = same_file && last->line > 0 && line.line - last->line <= LONGEST_FILLED_GAP + 1;
    uint32_t first = joins ? last->line + 1 : MAX(line.line, LINES_BEFORE + 1) - LINES_BEFORE;
    for (uint32_t number = first; number < line.line; number++) {
        g_array_append_val(lines, ((ListingLine){.source = line.source, .line = number}));
    }
    g_array_append_val(lines, line);
}

void annotate_fill(const Program *program, const GArray *gathered, Listing *listing)
{
    const ProgramFunction *function = program_function(program, listing->function);
    uint32_t own_source = own_source_of(program, function);
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(RankedLine));
    add_to_lines(program, own_source, &(Piece){0, function->start, function->end, 0}, ranked);
    for (guint i = sort_count_up_to(gathered, listing->function);
         i > 0 && g_array_index(gathered, Piece, i - 1).function == listing->function; i--) {
        const Piece *piece = &g_array_index(gathered, Piece, i - 1);
        add_to_instructions(listing->instructions, piece);
        add_to_lines(program, own_source, piece, ranked);
    }
    sort_by_key(ranked);
    for (guint i = 0; i < ranked->len; i++) {
        append_line(listing->lines, g_array_index(ranked, RankedLine, i).line);
    }
}

#include "support/rig.h"

#include "machine/elf_file.h"
#include "support/check.h"

#include <string.h>

typedef struct {
    uint32_t address;
    uint64_t length; /* of episodes that began at the address */
    uint64_t times;
} Tally;

static void parse_line(RigCounts *counts, const char *line)
{
    char *rest = strchr(line, ' ');
    assert_non_null(rest);
    bool is_episode = g_str_has_prefix(line, "episode ");
    Tally tally = {.address = (uint32_t)g_ascii_strtoull(rest, &rest, 0)};
    tally.length = is_episode ? g_ascii_strtoull(rest, &rest, 0) : 0;
    tally.times = g_ascii_strtoull(rest, &rest, 0);
    g_array_append_val(is_episode ? counts->lengths : counts->addresses, tally);
    counts->total += is_episode ? 0 : tally.times;
}

static uint64_t count_between(const RigCounts *counts, uint32_t start, uint32_t end)
{
    uint64_t sum = 0;
    for (guint i = 0; i < counts->addresses->len; i++) {
        const Tally *tally = &g_array_index(counts->addresses, Tally, i);
        sum += start <= tally->address && tally->address < end ? tally->times : 0;
    }
    return sum;
}

static int by_address_then_largest(gconstpointer left, gconstpointer right)
{
    const ElfSymbol *a = left;
    const ElfSymbol *b = right;
    if (a->address != b->address) {
        return a->address < b->address ? -1 : 1;
    }
    return (a->size < b->size) - (a->size > b->size);
}

/* Aliases, and entry points inside another function, count as that function. */
static void add_functions(RigCounts *counts, GArray *symbols)
{
    g_array_sort(symbols, by_address_then_largest);
    uint32_t covered = 0;
    for (guint i = 0; i < symbols->len; i++) {
        const ElfSymbol *symbol = &g_array_index(symbols, ElfSymbol, i);
        if (symbol->is_function && symbol->size > 0 && symbol->address >= covered) {
            covered = symbol->address + symbol->size;
            RigFunction function = {g_strdup(symbol->name), symbol->address, covered,
                                    count_between(counts, symbol->address, covered)};
            g_array_append_val(counts->functions, function);
        }
    }
}

static void clear_function(gpointer function)
{
    g_free(((RigFunction *)function)->name);
}

RigCounts *rig_counts_read(const char *elf)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_strconcat(elf, ".counts", NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    rig_assert_no_error(error);
    g_autoptr(ElfFile) file = elf_file_open(elf, &error);
    rig_assert_no_error(error);

    RigCounts *counts = g_new0(RigCounts, 1);
    counts->elf = g_strdup(elf);
    counts->functions = g_array_new(FALSE, FALSE, sizeof(RigFunction));
    g_array_set_clear_func(counts->functions, clear_function);
    counts->addresses = g_array_new(FALSE, FALSE, sizeof(Tally));
    counts->lengths = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        parse_line(counts, *line);
    }
    g_autoptr(GArray) symbols = elf_file_symbols(file);
    add_functions(counts, symbols);
    return counts;
}

uint64_t rig_counts_at(const RigCounts *counts, uint32_t address)
{
    return count_between(counts, address, address + 1);
}

uint64_t rig_counts_in(const RigCounts *counts, const char *function)
{
    uint32_t address = rig_symbol(counts->elf, function);
    for (guint i = 0; i < counts->functions->len; i++) {
        const RigFunction *candidate = &g_array_index(counts->functions, RigFunction, i);
        if (candidate->start <= address && address < candidate->end) {
            return candidate->instructions;
        }
    }
    fail_msg("%s is not a function with a size", function);
    return 0;
}

RigEpisodes rig_counts_episodes(const RigCounts *counts, const char *entry_function)
{
    uint32_t entry = rig_symbol(counts->elf, entry_function);
    RigEpisodes episodes = {0};
    uint64_t instructions = 0;
    for (guint i = 0; i < counts->lengths->len; i++) {
        const Tally *tally = &g_array_index(counts->lengths, Tally, i);
        if (tally->address == entry) {
            episodes.count += tally->times;
            episodes.max = MAX(episodes.max, tally->length);
            instructions += tally->length * tally->times;
        }
    }
    episodes.mean = episodes.count > 0 ? (double)instructions / (double)episodes.count : 0;
    return episodes;
}

void rig_counts_free(RigCounts *counts)
{
    g_free(counts->elf);
    g_array_unref(counts->functions);
    g_array_unref(counts->addresses);
    g_array_unref(counts->lengths);
    g_free(counts);
}

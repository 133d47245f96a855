#include "machine/board.h"

#include "model/error.h"

static bool parse_range(const char *text, Region *region)
{
    char *end = NULL;
    region->first = (uint32_t)g_ascii_strtoull(text, &end, 16);
    if (*end != '-') {
        return false;
    }
    region->last = (uint32_t)g_ascii_strtoull(end + 1, &end, 16);
    return *end == '\0' && region->first < region->last;
}

static bool read_regions(Board *board, GKeyFile *file, const char *key, RegionKind kind,
                         GError **error)
{
    g_auto(GStrv) ranges = g_key_file_get_string_list(file, "memory", key, NULL, error);
    for (char **range = ranges; ranges != NULL && *range != NULL; range++) {
        Region region = {.kind = kind};
        if (!parse_range(*range, &region)) {
            return model_fail(error, "%s is not a range FIRST-LAST", *range);
        }
        g_array_append_val(board->regions, region);
    }
    return ranges != NULL;
}

static bool read_text(char **text, GKeyFile *file, const char *key, GError **error)
{
    *text = g_key_file_get_string(file, "board", key, error);
    return *text != NULL;
}

Board *board_load(const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "boards", name, "board.ini", NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(Board) board = g_new0(Board, 1);
    board->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error) ||
        !read_text(&board->machine, file, "machine", error) ||
        !read_text(&board->cpu, file, "cpu", error) ||
        !read_text(&board->flags, file, "flags", error) ||
        !read_regions(board, file, "ram", REGION_RAM, error) ||
        !read_regions(board, file, "other_memory", REGION_OTHER_MEMORY, error) ||
        !read_regions(board, file, "devices", REGION_DEVICE, error)) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): g_autoptr frees it */
        g_prefix_error(error, "cannot use board %s: %s: ", name, path);
        return NULL;
    }
    board->secure = g_key_file_get_boolean(file, "board", "secure", NULL);
    return g_steal_pointer(&board);
}

RegionKind board_region_kind(const Board *board, uint32_t address)
{
    for (guint i = 0; i < board->regions->len; i++) {
        const Region *region = &g_array_index(board->regions, Region, i);
        if (region->first <= address && address <= region->last) {
            return region->kind;
        }
    }
    return REGION_UNMAPPED;
}

void board_free(Board *board)
{
    g_free(board->machine);
    g_free(board->cpu);
    g_free(board->flags);
    g_array_unref(board->regions);
    g_free(board);
}

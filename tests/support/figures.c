#include "support/figures.h"

#include "support/check.h"
#include "support/command.h"

#include <string.h>

#define TIME "\\d+\\.\\d+"
#define NAME "(?<name>\\S.*?)(?: <cycle \\d+>)?"
#define CALLS "(?<calls>\\d+)(?:[+/](?<other>\\d+))?"
#define TIMES "(?<self>" TIME ") +(?<children>" TIME ") +"

static const char FLAT[] = "^ *(?<percent>" TIME ") +" TIME " +(?<self>" TIME ") +(?:" CALLS
                           " +" TIME " +(?<children>" TIME ") +)?" NAME "(?: [[(]\\d+[])])?$";
static const char OWN[] =
    "^\\[\\d+\\] +(?<percent>" TIME ") +" TIMES "(?:" CALLS " +)?" NAME " \\[\\d+\\]$";
static const char NEIGHBOUR[] = "^ +(?:" TIMES ")?" CALLS " +" NAME " [[(]\\d+[])]$";

typedef struct {
    GHashTable *figures;
    GRegex *flat;
    GRegex *own;
    GRegex *neighbour;
} Reader;

static double number_in(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text != NULL ? g_ascii_strtod(text, NULL) : 0;
}

/* Returns the name; NULL if the line has another form. */
static char *parse(const GRegex *form, const char *line, Figure *figure)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, line, 0, &match)) {
        return NULL;
    }
    *figure = (Figure){number_in(match, "percent"), number_in(match, "self"),
                       number_in(match, "children"), (uint64_t)number_in(match, "calls"),
                       (uint64_t)number_in(match, "other")};
    return g_match_info_fetch_named(match, "name");
}

static char *must_parse(const GRegex *form, const char *line, Figure *figure)
{
    char *name = parse(form, line, figure);
    if (name == NULL) {
        fail_msg("not a line of a call graph: %s", line);
    }
    return name;
}

static void keep(const Reader *reader, char *key, Figure figure)
{
    g_hash_table_insert(reader->figures, key, g_memdup2(&figure, sizeof figure));
}

static void read_entry(const Reader *reader, char **first, char **end)
{
    char **own = first;
    while (own + 1 < end && **own != '[') {
        own++;
    }
    Figure whole = {0};
    g_autofree char *name = must_parse(reader->own, *own, &whole);
    g_autofree char *lowest = NULL;
    for (char **line = first; line < end; line++) {
        if (line == own || **line == '\0' || g_str_has_suffix(*line, " <spontaneous>")) {
            continue;
        }
        Figure figure = {0};
        g_autofree char *other = must_parse(reader->neighbour, *line, &figure);
        if (!g_str_has_suffix(name, " as a whole>")) {
            keep(reader,
                 line < own ? g_strdup_printf("caller %s>%s", other, name)
                            : g_strdup_printf("callee %s>%s", name, other),
                 figure);
            continue;
        }
        keep(reader, g_strdup_printf("member %s", other), figure);
        if (lowest == NULL || g_strcmp0(other, lowest) < 0) {
            g_free(lowest);
            lowest = g_steal_pointer(&other);
        }
    }
    keep(reader,
         lowest != NULL ? g_strconcat("cycle ", lowest, NULL) : g_strconcat("entry ", name, NULL),
         whole);
}

static void read_lines(const Reader *reader, char **line)
{
    for (char **entry = NULL; *line != NULL; line++) {
        Figure figure;
        g_autofree char *name = entry == NULL ? parse(reader->flat, *line, &figure) : NULL;
        if (name != NULL) {
            keep(reader, g_strconcat("flat ", name, NULL), figure);
        } else if (g_str_has_prefix(*line, "index % time") ||
                   g_str_has_suffix(*line, "called/total       children")) {
            entry = line + 1;
        } else if (entry != NULL && g_str_has_prefix(*line, "---")) {
            read_entry(reader, entry, line);
            entry = line + 1;
        } else if (**line == '\f') {
            entry = NULL;
        }
    }
}

GHashTable *figures_read(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *report = command_output("%s", command);
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    g_autoptr(GRegex) flat = g_regex_new(FLAT, 0, 0, NULL);
    g_autoptr(GRegex) own = g_regex_new(OWN, 0, 0, NULL);
    g_autoptr(GRegex) neighbour = g_regex_new(NEIGHBOUR, 0, 0, NULL);
    Reader reader = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), flat, own,
                     neighbour};
    read_lines(&reader, lines);
    return reader.figures;
}

Figure figures_get(GHashTable *figures, const char *key)
{
    const Figure *figure = g_hash_table_lookup(figures, key);
    if (figure == NULL) {
        fail_msg("the report has no \"%s\"", key);
        return (Figure){0};
    }
    return *figure;
}

char *figures_names(GHashTable *figures, const char *kind)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(figures), (GCompareFunc)g_strcmp0);
    GString *names = g_string_new(NULL);
    for (const GList *key = keys; key != NULL; key = key->next) {
        if (g_str_has_prefix(key->data, kind)) {
            g_string_append(names, (const char *)key->data + strlen(kind) + (names->len == 0));
        }
    }
    return g_string_free(names, FALSE);
}

#include "cli/gprof_options.h"

#include "cli/commands.h"
#include "cli/options.h"

#include <getopt.h>
#include <string.h>

static const char HELP[] =
    "Usage: fwprof gprof [OPTION...] [PROGRAM [FILE...]]\n"
    "\n"
    "Reports as GNU gprof does. PROGRAM is a.out and FILE is gmon.out unless they are given.\n"
    "A FILE may also be a capture, a dump or a mon.out; several are summed.\n"
    "A SPEC is FUNCTION, FILE, FILE:FUNCTION or FILE:LINE. An optional one follows with no space.\n"
    "\n"
    "Sections (the default is -p -q; the second option of each pair leaves out):\n"
    "  -p[SPEC], -P[SPEC]  --[no-]flat-profile       time and calls by function\n"
    "  -q[SPEC], -Q[SPEC]  --[no-]graph              the call graph and its index\n"
    "  -A[SPEC], -J[SPEC]  --[no-]annotated-source   source with execution counts\n"
    "  -C[SPEC], -Z[SPEC]  --[no-]exec-counts        execution counts alone\n"
    "  -s                  --sum                     write gmon.sum in place of a report\n"
    "\n"
    "Analysis:\n"
    "  -a                  --no-static               fold statics into the function before\n"
    "  -u                                            fold names with a dot likewise\n"
    "  -c                  --static-call-graph       add the calls in the machine code\n"
    "  -e SPEC, -E SPEC                              hide it and what only it calls; -E its time "
    "too\n"
    "  -f SPEC, -F SPEC                              show it and what it calls; -F as the total\n"
    "  -n SPEC, -N SPEC    --[no-]time               propagate only, or not, its time\n"
    "  -k FROM/TO                                    delete those arcs\n"
    "  -l                  --line                    by source line\n"
    "  -m N                --min-count               leave smaller counts out of -C\n"
    "  -z                  --display-unused-functions\n"
    "  -K                                            take names from a capture; ignore PROGRAM\n"
    "\n"
    "Layout:\n"
    "  -b                  --brief                   no explanations\n"
    "  -I FOLDERS          --directory-path          where else to look for sources\n"
    "  -L                  --print-path              source files with their folders\n"
    "  -t N                --table-length            busiest lines to list under -A\n"
    "  -T                  --traditional             BSD's layout\n"
    "  -w N                --width                   of the index\n"
    "  --inline-file-names, --demangle, --no-demangle\n"
    "\n"
    "With --bsd, the layout is FreeBSD's, and the options are -a -b -c -e -E -f -F -K -u -z and:\n"
    "  -C N                cut arcs to break cycles of N or more members, and list them\n"
    "  -k FROM TO          delete those arcs\n"
    "  -l, -L              no call graph; no flat profile\n"
    "  -s                  write gmon.sum, and report\n"
    "\n"
    "Example:\n"
    "  fwprof gprof -b app.elf gmon.out\n";

enum {
    OPERAND = 1,
    BSD = 256,
    DEMANGLE,
    NO_DEMANGLE,
    INLINE_FILE_NAMES
};

/* The leading "-" hands over operands in their place, which FreeBSD's -k needs. */
static const char GNU_LETTERS[] = "-:aA::bBcC::d::De:E:f:F:hiI:J::k:KlLm:n:N:O:p::P::q::Q::rR:sS:"
                                  "t:Tuvw:xyzZ::";
static const char BSD_LETTERS[] = "-:abcC:e:E:f:F:hk:KlLsuz";

static const struct option GNU_WORDS[] = {
    {"all-lines", no_argument, NULL, 'x'},
    {"annotated-source", optional_argument, NULL, 'A'},
    {"brief", no_argument, NULL, 'b'},
    {"debug", optional_argument, NULL, 'd'},
    {"demangle", optional_argument, NULL, DEMANGLE},
    {"directory-path", required_argument, NULL, 'I'},
    {"display-unused-functions", no_argument, NULL, 'z'},
    {"exec-counts", optional_argument, NULL, 'C'},
    {"external-symbol-table", required_argument, NULL, 'S'},
    {"file-format", required_argument, NULL, 'O'},
    {"file-info", no_argument, NULL, 'i'},
    {"file-ordering", required_argument, NULL, 'R'},
    {"flat-profile", optional_argument, NULL, 'p'},
    {"function-ordering", no_argument, NULL, 'r'},
    {"graph", optional_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"ignore-non-functions", no_argument, NULL, 'D'},
    {"inline-file-names", no_argument, NULL, INLINE_FILE_NAMES},
    {"line", no_argument, NULL, 'l'},
    {"min-count", required_argument, NULL, 'm'},
    {"no-annotated-source", optional_argument, NULL, 'J'},
    {"no-demangle", no_argument, NULL, NO_DEMANGLE},
    {"no-exec-counts", optional_argument, NULL, 'Z'},
    {"no-flat-profile", optional_argument, NULL, 'P'},
    {"no-graph", optional_argument, NULL, 'Q'},
    {"no-static", no_argument, NULL, 'a'},
    {"no-time", required_argument, NULL, 'N'},
    {"print-path", no_argument, NULL, 'L'},
    {"separate-files", no_argument, NULL, 'y'},
    {"static-call-graph", no_argument, NULL, 'c'},
    {"sum", no_argument, NULL, 's'},
    {"table-length", required_argument, NULL, 't'},
    {"time", required_argument, NULL, 'n'},
    {"traditional", no_argument, NULL, 'T'},
    {"version", no_argument, NULL, 'v'},
    {"width", required_argument, NULL, 'w'},
    {0},
};

static const struct option BSD_WORDS[] = {
    {"bsd", no_argument, NULL, BSD},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* GNU's options that ask for a section or, with no selector, refuse it. */
static const struct {
    int letter;
    GprofSections section;
    GprofList list;
    bool refuses;
} SECTION_OPTIONS[] = {
    {'p', GPROF_FLAT, GPROF_FLAT_ONLY, false},
    {'P', GPROF_FLAT, GPROF_FLAT_NOT, true},
    {'q', GPROF_GRAPH, GPROF_GRAPH_ONLY, false},
    {'B', GPROF_GRAPH, GPROF_GRAPH_ONLY, false},
    {'Q', GPROF_GRAPH, GPROF_GRAPH_NOT, true},
    {'A', GPROF_ANNOTATIONS, GPROF_ANNOTATIONS_ONLY, false},
    {'J', GPROF_ANNOTATIONS, GPROF_ANNOTATIONS_NOT, true},
    {'C', GPROF_EXECUTIONS, GPROF_EXECUTIONS_ONLY, false},
    {'Z', GPROF_EXECUTIONS, GPROF_EXECUTIONS_NOT, true},
};

static void add_text(GPtrArray **list, char *text)
{
    if (*list == NULL) {
        *list = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_add(*list, text);
}

static void add_selector(GprofOptions *options, GprofList list, const char *spec)
{
    add_text(&options->request.selectors[list], g_strdup(spec));
}

static bool take_section(GprofOptions *options, int letter, const char *spec)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SECTION_OPTIONS); i++) {
        if (SECTION_OPTIONS[i].letter == letter) {
            bool refuses = SECTION_OPTIONS[i].refuses && spec == NULL;
            *(refuses ? &options->refused : &options->asked) |= SECTION_OPTIONS[i].section;
            if (spec != NULL) {
                add_selector(options, SECTION_OPTIONS[i].list, spec);
            }
            return true;
        }
    }
    return false;
}

static bool take_graph_selector(GprofOptions *options, int letter, const char *spec)
{
    static const struct {
        const char *letters;
        GprofList list;
    } LISTS[] = {{"eE", GPROF_GRAPH_NOT_BELOW},
                 {"fF", GPROF_GRAPH_ONLY},
                 {"EN", GPROF_TIME_NOT},
                 {"Fn", GPROF_TIME_ONLY}};
    bool taken = false;
    for (size_t i = 0; letter < BSD && i < G_N_ELEMENTS(LISTS); i++) {
        if (strchr(LISTS[i].letters, letter) != NULL) {
            add_selector(options, LISTS[i].list, spec);
            taken = true;
        }
    }
    return taken;
}

static bool take_switch(GprofOptions *options, int letter)
{
    const struct {
        int letter;
        bool *value;
    } switches[] = {
        {'a', &options->request.fold_statics},
        {'b', &options->style.brief},
        {'c', &options->request.static_calls},
        {'K', &options->names_from_capture},
        {'l', &options->request.by_line},
        {'L', &options->style.full_paths},
        {'s', &options->sum},
        {'T', &options->style.bsd},
        {'u', &options->request.fold_dotted},
        {'z', &options->request.unused_too},
        {BSD, &options->style.bsd},
        {INLINE_FILE_NAMES, &options->style.with_files},
        {NO_DEMANGLE, &options->style.mangled},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (switches[i].letter == letter) {
            return *switches[i].value = true;
        }
    }
    return false;
}

static bool take_number(int letter, const char *text, guint64 least, unsigned *value,
                        GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, least, INT32_MAX, &number, NULL)) {
        return options_fail(error, "-%c takes a whole number from %u up, not \"%s\"", letter,
                            (unsigned)least, text);
    }
    *value = (unsigned)number;
    return true;
}

static bool take_arc(GprofOptions *options, const char *text, GError **error)
{
    const char *slash = strchr(text, '/');
    if (slash == NULL) {
        return options_fail(error, "-k takes FROM/TO, or with --bsd FROM TO");
    }
    add_text(&options->request.selectors[GPROF_ARC_CALLERS],
             g_strndup(text, (size_t)(slash - text)));
    add_selector(options, GPROF_ARC_CALLEES, slash + 1);
    return true;
}

static void take_folders(GprofOptions *options, const char *path)
{
    g_auto(GStrv) folders = g_strsplit(path != NULL ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        add_text(&options->source_folders, g_strdup(*folder));
    }
}

static bool take_one_of(const char *option, const char *value, const char *const *known,
                        GError **error)
{
    return value == NULL || g_strv_contains(known, value) ||
           options_fail(error, "%s=%s is not supported", option, value);
}

static bool refuse(int letter, GError **error)
{
    const struct option *word = GNU_WORDS;
    while (word->val != letter) {
        word++;
    }
    return options_fail(error, "-%c (--%s) is not supported", letter, word->name);
}

static bool take_gnu(GprofOptions *options, int letter, const char *value, GError **error)
{
    static const char *const FORMATS[] = {"auto", "magic", "bsd", "4.4bsd", "prof", NULL};
    static const char *const MANGLINGS[] = {"auto", "gnu-v3", NULL};
    if (take_section(options, letter, value) || take_graph_selector(options, letter, value) ||
        take_switch(options, letter)) {
        return true;
    }
    switch (letter) {
    case 'D': /* what is no function never gets a row */
        return true;
    case 'h':
    case 'v':
        options->text = letter == 'h' ? HELP : "fwprof " COMMANDS_VERSION "\n";
        return true;
    case 'I':
        take_folders(options, value);
        return true;
    case 'k':
        return take_arc(options, value, error);
    case 'm':
        return take_number(letter, value, 0, &options->request.least_executions, error);
    case 'O': /* files are told apart by content */
        return take_one_of("--file-format", value, FORMATS, error);
    case 't':
        return take_number(letter, value, 0, &options->style.table_length, error);
    case 'w':
        return take_number(letter, value, 1, &options->style.width, error);
    case DEMANGLE:
        options->style.mangled = false;
        return take_one_of("--demangle", value, MANGLINGS, error);
    default:
        return refuse(letter, error);
    }
}

static bool take_bsd(GprofOptions *options, int letter, char **argv, GError **error)
{
    switch (letter) {
    case 'C':
        return take_number(letter, optarg, 1, &options->request.cycle_limit, error);
    case 'k':
        if (argv[optind] == NULL) {
            return options_fail(error, "with --bsd, -k takes two names: FROM TO");
        }
        add_selector(options, GPROF_ARC_CALLERS, optarg);
        add_selector(options, GPROF_ARC_CALLEES, argv[optind++]);
        return true;
    case 'l':
    case 'L':
        options->refused |= letter == 'l' ? GPROF_GRAPH : GPROF_FLAT;
        return true;
    default:
        return take_gnu(options, letter, optarg, error);
    }
}

static bool refuse_unknown(const GprofOptions *options, int letter, const char *word,
                           GError **error)
{
    char short_form[] = {'-', (char)optopt, '\0'};
    const char *name = optopt == 0 || g_str_has_prefix(word, "--") ? word : short_form;
    if (letter == ':') {
        return options_fail(error, "%s needs a value", name);
    }
    return options_fail(error, "%s is not supported%s", name, options->bsd ? " with --bsd" : "");
}

/* --bsd changes what the other options mean, wherever it stands. */
static bool asks_for_bsd(char **argv)
{
    for (; *argv != NULL && strcmp(*argv, "--") != 0; argv++) {
        if (strcmp(*argv, "--bsd") == 0) {
            return true;
        }
    }
    return false;
}

static GprofSections choose_sections(const GprofOptions *options)
{
    bool only_sums = options->sum && !options->bsd;
    GprofSections usual = only_sums ? 0 : GPROF_FLAT | GPROF_GRAPH;
    return (options->asked != 0 ? options->asked : usual) & ~options->refused;
}

bool gprof_options_parse(GprofOptions *options, int argc, char **argv, GError **error)
{
    options->bsd = asks_for_bsd(argv);
    options->style = (GprofStyle){.width = 80, .table_length = 10};
    options->operands = g_ptr_array_new();
    opterr = 0;
    for (int letter; (letter = getopt_long(argc, argv, options->bsd ? BSD_LETTERS : GNU_LETTERS,
                                           options->bsd ? BSD_WORDS : GNU_WORDS, NULL)) != -1;) {
        if (letter == OPERAND) {
            g_ptr_array_add(options->operands, optarg);
        } else if (letter == '?' || letter == ':') {
            return refuse_unknown(options, letter, argv[optind - 1], error);
        } else if (!(options->bsd ? take_bsd(options, letter, argv, error)
                                  : take_gnu(options, letter, optarg, error))) {
            return false;
        }
    }
    for (int i = optind; i <= argc; i++) {
        g_ptr_array_add(options->operands, argv[i]);
    }
    take_folders(options, g_getenv("GPROF_PATH"));
    options->request.sections = choose_sections(options);
    return true;
}

void gprof_options_clear(GprofOptions *options)
{
    for (size_t i = 0; i < GPROF_LISTS; i++) {
        g_clear_pointer(&options->request.selectors[i], g_ptr_array_unref);
    }
    g_clear_pointer(&options->source_folders, g_ptr_array_unref);
    g_clear_pointer(&options->operands, g_ptr_array_unref);
}

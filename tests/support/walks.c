#include "support/walks.h"

#include "support/check.h"
#include "symbols/symbols.h"
#include "unwind/unwind.h"

#include <stdlib.h>
#include <string.h>

/* clang borrows GCC's C++ library, and has to read its exception tables as GNU ld does. */
#define CLANG_CLASSES                                                                              \
    "-Wl,--target2=rel $(arm-none-eabi-gcc -mthumb -xc++ -E -v - </dev/null 2>&1 | "               \
    "sed -n 's|^ \\(/.*c++.*\\)|-isystem \\1|p' | grep -v cc1plus)"

typedef struct {
    const Program *program;
    const GArray *functions; /* by id */
    WalksScore score;
    GString *misses;
} Judge;

void walks_build(const WalksBuild *build)
{
    g_autofree char *flags = g_strdup_printf(
        "%s -DSAMPLES=%u -Wl,--gc-sections -ffunction-sections -Wno-attributes %s %s -lm",
        build->flags, build->samples, build->classes ? "-lstdc++" : "",
        build->classes && build->clang ? CLANG_CLASSES : "");
    g_autofree char *sources = g_strconcat(
        "walk_log.c walk_tasks.c walk_shapes.c walk_libc.c \"$SOURCE\"/target/src/walk.c",
        build->classes ? " walk_classes.cpp" : "", NULL);
    rig_build(.board = build->board, .sources = sources, .flags = flags, .libc = RIG_NEWLIB,
              .clang = build->clang, .fwprof = true);
}

static unsigned number_after(const char *text, const char *words)
{
    assert_contains(text, words);
    return (unsigned)strtoul(strstr(text, words) + strlen(words), NULL, 10);
}

WalksPatch walks_patch(void)
{
    g_autofree char *text = command_output("fwprof patch -v app.elf 2>&1 | tee patch.txt");
    unsigned table = number_after(text, "table needs ");
    const char *calls = strstr(text, "agrees with");
    return (WalksPatch){table, number_after(text, "bytes, for "), number_after(calls, " of "),
                        number_after(calls, ": ")};
}

static GArray *read_numbers(char **text)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    while (**text != ':' && **text != '\n') {
        uint32_t number = (uint32_t)strtoul(*text, text, 16);
        g_array_append_val(numbers, number);
        *text += **text == ' ';
    }
    ++*text;
    return numbers;
}

static void append_names(const Judge *judge, const char *title, const uint32_t *functions,
                         guint count)
{
    g_string_append(judge->misses, title);
    for (guint i = 0; i < count; i++) {
        bool known = functions[i] != PROGRAM_NONE;
        g_string_append_printf(judge->misses, " %s",
                               known ? program_function(judge->program, functions[i])->symbol
                                     : "?");
    }
}

/* A line is the count and the true addresses, then how the walk ended and its ids. */
static void judge_line(Judge *judge, char **text)
{
    g_autoptr(GArray) left = read_numbers(text);
    g_autoptr(GArray) right = read_numbers(text);
    uint32_t times = g_array_index(left, uint32_t, 0);
    uint32_t end = g_array_index(right, uint32_t, 0);
    uint32_t *truth = &g_array_index(left, uint32_t, 1);
    uint32_t *walked = &g_array_index(right, uint32_t, 1);
    uint32_t pc = truth[0];
    guint depth = left->len - 1;
    guint frames = right->len - 1;
    for (guint i = 0; i < depth; i++) {
        truth[i] = program_function_at(judge->program, truth[i] - (i > 0));
    }
    for (guint i = 0; i < frames; i++) {
        assert_true(walked[i] < judge->functions->len);
        walked[i] = g_array_index(judge->functions, uint32_t, walked[i]);
    }
    bool whole = end == FWPROF_WALK_WHOLE;
    bool wrong = frames > depth || (whole && frames < depth) ||
                 memcmp(truth, walked, frames * sizeof *truth) != 0;
    WalksScore *score = &judge->score;
    score->walks += times;
    score->frames += (uint64_t)times * frames;
    score->too_deep += !wrong && end == FWPROF_WALK_TOO_DEEP ? times : 0;
    *(wrong ? &score->wrong : whole ? &score->right : &score->cut) += times;
    if (wrong || !whole) {
        g_string_append_printf(judge->misses, "%u %s, end %u, at %x", times,
                               wrong ? "wrong" : "cut", end, pc);
        append_names(judge, "; true:", truth, depth);
        append_names(judge, "; walked:", walked, frames);
        g_string_append_c(judge->misses, '\n');
    }
}

WalksScore walks_score(const char *board)
{
    g_autoptr(Command) run = rig_run(.board = board, .shadow = true, .seconds = 300);
    assert_int_equal(run->status, 0);
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = symbols_load(RIG_DEFAULT_ELF, PROGRAM_BASICS, &error);
    rig_assert_no_error(error);
    g_autoptr(GArray) functions = unwind_functions(program);
    g_autoptr(GString) misses = g_string_new("");
    Judge judge = {program, functions, {0}, misses};
    g_autofree char *log = command_output("cat app.elf.shadow && rm app.elf.shadow");
    for (char *text = log; *text != '\0';) {
        judge_line(&judge, &text);
    }
    assert_true(g_file_set_contents("misses.txt", misses->str, -1, NULL));
    return judge.score;
}

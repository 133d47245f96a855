#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "model/error.h"

#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_USAGE
};

static bool command_help(int argc, char **argv, GError **error);

static const struct {
    const char *name;
    bool (*run)(int argc, char **argv, GError **error);
    const char *summary;
} COMMANDS[] = {
    {"pull", command_pull, "read the profile from a running target, through OpenOCD"},
    {"run", command_emulate, "run the firmware under QEMU, and read its profile"},
    {"flat", command_flat, "show where the time went, by function, line, file or address"},
    {"graph", command_graph, "show who called whom, and each function's time with its callees"},
    {"tree", command_tree, "show the call stacks as a tree, top-down or bottom-up"},
    {"annotate", command_annotate, "show a function's source and disassembly with their shares"},
    {"patch", command_patch, "fill the unwind table of an ELF file, for call stacks"},
    {"export", command_export, "write the profile for other tools, such as flame graphs"},
    {"gprof", command_gprof, "report with the options and layout of GNU or BSD gprof"},
    {"prof", command_prof, "report as Unix prof does, or plot time against address"},
    {"help", command_help, "list the commands"},
};

static bool command_help(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv, GError **error)
{
    g_autoptr(GString) help = g_string_new("Usage: fwprof COMMAND [OPTION...] [FILE...]\n\n"
                                           "Profiles Cortex-M firmware.\n\nCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        g_string_append_printf(help, "  %-10s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    }
    g_string_append(help, "\n`fwprof COMMAND --help` lists a command's options, and "
                          "`fwprof --version` gives the version.\n");
    return print_report(help, error);
}

static bool dispatch(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        return options_fail(error, "no command was given");
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        return command_help(argc, argv, error);
    }
    if (strcmp(argv[1], "--version") == 0) {
        g_autoptr(GString) version = g_string_new("fwprof " COMMANDS_VERSION "\n");
        return print_report(version, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (strcmp(argv[1], COMMANDS[i].name) == 0) {
            g_autofree char *name = g_strconcat("fwprof ", argv[1], NULL);
            g_set_prgname(name);
            return COMMANDS[i].run(argc - 1, argv + 1, error);
        }
    }
    return options_fail(error, "there is no command called \"%s\"", argv[1]);
}

/* A file or socket would otherwise take the number of a closed stream, and get its output. Writing
 * a report to a closed standard output still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            (void)open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    /* Only the character set follows the locale: scripts read our numbers. */
    (void)setlocale(LC_CTYPE, "");
    g_set_prgname("fwprof");
    g_autoptr(GError) error = NULL;
    if (dispatch(argc, argv, &error)) {
        return EXIT_DONE;
    }
    print_note("%s", error->message);
    return g_error_matches(error, MODEL_ERROR, MODEL_ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILED;
}

#include "support/command.h"

#include "support/check.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

static Command *run_line(char *line)
{
    char *arguments[] = {"sh", "-c", line, NULL};
    Command *command = g_new0(Command, 1);
    int status = 0;
    assert_true(g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &command->out,
                             &command->err, &status, NULL));
    command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return command;
}

Command *command_run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_line(line);
}

char *command_output(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Command) command = run_line(line);
    if (command->status != 0) {
        g_printerr("%s\n%s%s", line, command->out, command->err);
        fail_msg("exit status %d", command->status);
    }
    return g_steal_pointer(&command->out);
}

void command_assert_refused(const char *command_line, const char *cause)
{
    g_autoptr(Command) command = command_run("%s", command_line);
    assert_contains(command->err, cause);
    assert_int_equal(command->status, 1);
    assert_string_equal(command->out, "");
    assert_string_equal(strchr(command->err, '\n'), "\n");
}

void command_enter_scratch(const char *name)
{
    if (!g_str_has_prefix(g_getenv("PATH"), BUILD_ROOT ":")) {
        g_autofree char *path = g_strconcat(BUILD_ROOT ":", g_getenv("PATH"), NULL);
        g_setenv("PATH", path, TRUE);
    }
    g_setenv("SOURCE", SOURCE_ROOT, TRUE);
    g_setenv("BUILD", BUILD_ROOT, TRUE);

    g_autofree char *folder = g_build_filename(BUILD_ROOT, "scratch", name, NULL);
    g_autofree char *quoted = g_shell_quote(folder);
    assert_int_equal(g_chdir(BUILD_ROOT), 0);
    command_do("rm -rf %s && mkdir -p %s", quoted, quoted);
    assert_int_equal(g_chdir(folder), 0);
}

void command_free(Command *command)
{
    g_free(command->out);
    g_free(command->err);
    g_free(command);
}

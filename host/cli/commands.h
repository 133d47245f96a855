/* The commands, one file each. `argv[0]` is the command's name. A command that fails returns false
 * with an error, which main() prints. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

#define COMMANDS_VERSION "0.1.0"

bool command_pull(int argc, char **argv, GError **error);

bool command_emulate(int argc, char **argv, GError **error);

bool command_flat(int argc, char **argv, GError **error);

bool command_graph(int argc, char **argv, GError **error);

bool command_tree(int argc, char **argv, GError **error);

bool command_export(int argc, char **argv, GError **error);

bool command_annotate(int argc, char **argv, GError **error);

bool command_patch(int argc, char **argv, GError **error);

bool command_gprof(int argc, char **argv, GError **error);

bool command_prof(int argc, char **argv, GError **error);

#endif

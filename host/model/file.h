/* A whole file as bytes. */
#ifndef MODEL_FILE_H
#define MODEL_FILE_H

#include <glib.h>
#include <stdbool.h>

/* Maps a regular file and reads anything else, such as a pipe. `advice` ends the error message. */
GBytes *file_load(const char *path, const char *advice, GError **error);

/* Replaces the file in one step, or leaves it as it was. A device or a pipe is written to. */
bool file_save(const char *path, GBytes *bytes, GError **error);

/* Whether two paths lead to one file, or would once it is made. */
bool file_is_same(const char *first, const char *second);

#endif

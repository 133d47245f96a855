/* Notices when firmware has written a new dump through semihosting. */
#ifndef CLI_DUMP_WATCH_H
#define CLI_DUMP_WATCH_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    char *stamp;  /* of the file when it was last looked at; NULL if there was none */
    GBytes *dump; /* the latest whole one; NULL until there is one */
} DumpWatch;

/* A dump that is already in `folder` does not count. */
void dump_watch_start(DumpWatch *watch, const char *folder);

/* Returns whether a new dump has arrived since the last call. */
bool dump_watch_poll(DumpWatch *watch);

void dump_watch_clear(DumpWatch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DumpWatch, dump_watch_clear)

#endif

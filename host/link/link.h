/* A way to read a target's memory while it runs. Errors of this module are G_IO_ERRORs, with a
 * message of one line: the cause, then the next step. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Link Link;

struct Link {
    /* Reads whole words, each in one access, from an aligned address. */
    bool (*read)(Link *link, uint32_t address, uint32_t *words, size_t count, GError **error);
};

/* `size` is in bytes. */
static inline bool link_read(Link *link, uint32_t address, void *words, size_t size, GError **error)
{
    return link->read(link, address, words, size / sizeof(uint32_t), error);
}

/* Sets a G_IO_ERROR and gives false. */
#define link_fail(error, code, ...) (g_set_error(error, G_IO_ERROR, code, __VA_ARGS__), false)

#endif

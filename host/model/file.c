#include "model/file.h"

#include "model/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

static GBytes *map(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file != NULL ? g_mapped_file_get_bytes(file) : NULL;
}

static GBytes *read_to_end(const char *path)
{
    char *data = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &data, &size, NULL) ? g_bytes_new_take(data, size) : NULL;
}

GBytes *file_load(const char *path, const char *advice, GError **error)
{
    GBytes *bytes = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? map(path) : read_to_end(path);
    if (bytes == NULL) {
        int cause = g_file_test(path, G_FILE_TEST_IS_DIR) ? EISDIR
                    : g_access(path, R_OK) != 0           ? errno
                                                          : EIO;
        model_fail(error, "cannot read %s: %s; %s", path, g_strerror(cause), advice);
    }
    return bytes;
}

/* A device or a pipe cannot be replaced in one step, and must not be replaced at all. */
static bool write_through(const char *path, const void *data, size_t size, GError **error)
{
    FILE *stream = g_fopen(path, "wb");
    bool written = stream != NULL && fwrite(data, 1, size, stream) == size;
    written &= stream != NULL && fclose(stream) == 0;
    return written || model_fail(error, "%s", g_strerror(errno));
}

bool file_save(const char *path, GBytes *bytes, GError **error)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    data = data != NULL ? data : "";
    /* Through any symbolic link, which stays. */
    char *real_path = realpath(path, NULL);
    bool special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GError) cause = NULL;
    bool saved = special ? write_through(path, data, size, &cause)
                         : g_file_set_contents(real_path != NULL ? real_path : path, data,
                                               (gssize)size, &cause);
    free(real_path);
    return saved || model_fail(error, "cannot write %s: %s; check the folder and its free space",
                               path, cause->message);
}

bool file_is_same(const char *first, const char *second)
{
    GStatBuf one;
    GStatBuf other;
    if (g_stat(first, &one) == 0 && g_stat(second, &other) == 0) {
        return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
    }
    g_autofree char *first_path = g_canonicalize_filename(first, NULL);
    g_autofree char *second_path = g_canonicalize_filename(second, NULL);
    return g_str_equal(first_path, second_path);
}

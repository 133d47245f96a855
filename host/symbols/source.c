#include "symbols/source.h"

#include <glib/gstdio.h>
#include <string.h>

int64_t source_modified(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        return 0;
    }
    /* Whole seconds would miss an edit just after a build. GIO has the fraction on every system,
     * but takes milliseconds to start. */
#ifdef __linux__
    return (int64_t)status.st_mtime * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
#else
    return (int64_t)status.st_mtime * G_USEC_PER_SEC;
#endif
}

/* A path comes from the program, and so could name a device or a pipe. */
static char *read_text(const char *path, gsize *size)
{
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_file_get_contents(path, &text, size, NULL);
    }
    return text;
}

static char *digest_of(const char *text, gsize size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)text, size);
}

void source_record_digests(Program *program)
{
    for (guint i = 0; i < program->sources->len; i++) {
        ProgramSource *source = program_source(program, i);
        if (source->digest != NULL || source_modified(source->path) > program->built) {
            continue;
        }
        gsize size = 0;
        g_autofree char *text = read_text(source->path, &size);
        if (text != NULL) {
            g_autofree char *digest = digest_of(text, size);
            source->digest = g_string_chunk_insert(program->strings, digest);
        }
    }
}

static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

static char *remap(const char *path, char **maps)
{
    for (; maps != NULL && *maps != NULL; maps++) {
        size_t length = strcspn(*maps, "=");
        if (length > 0 && strncmp(path, *maps, length) == 0 &&
            (is_separator(path[length - 1]) || is_separator(path[length]) || !path[length])) {
            g_autofree char *rest = g_strdelimit(g_strdup(path + length), "\\", '/');
            const char *folder = *maps + length + 1;
            return g_build_filename(folder[0] != '\0' ? folder : ".", rest, NULL);
        }
    }
    return g_strdup(path);
}

static ListingState state_of(const Program *program, const ProgramSource *source,
                             const ListingFile *file, gsize size, const SourceSearch *search)
{
    if (file->text == NULL) {
        return LISTING_MISSING;
    }
    if (source->digest != NULL) {
        g_autofree char *digest = digest_of(file->text, size);
        return strcmp(digest, source->digest) == 0 ? LISTING_CURRENT : LISTING_CHANGED;
    }
    bool newer = source_modified(file->path) > program->built;
    return newer && !search->trust_newer ? LISTING_NEWER : LISTING_CURRENT;
}

static void split_lines(char *text, gsize size, GPtrArray *lines)
{
    for (char *line = text, *end; line < text + size; line = end + 1) {
        end = memchr(line, '\n', (size_t)(text + size - line));
        end = end != NULL ? end : text + size;
        *end = '\0';
        g_ptr_array_add(lines, g_strchomp(line));
    }
}

ListingFile *source_open(const Program *program, uint32_t index, const SourceSearch *search)
{
    const ProgramSource *source = program_source(program, index);
    ListingFile *file = g_new0(ListingFile, 1);
    gsize size = 0;
    file->path = remap(source->path, search->maps);
    file->text = read_text(file->path, &size);
    file->lines = g_ptr_array_new();
    file->state = state_of(program, source, file, size, search);
    if (file->state == LISTING_CURRENT) {
        split_lines(file->text, size, file->lines);
    }
    return file;
}

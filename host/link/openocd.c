#include "link/openocd.h"

#include "link/channel.h"

#include <string.h>

#define END '\x1a'

enum {
    GREETING_MS = 5000,
    /* A slow probe moves 1 KB a second, and each call must end well within our patience. */
    WORDS_A_CALL = 1024,
};

struct OpenOcd {
    Link link;
    Channel *channel;
    char *address;
};

/* A reply has no status of its own, so the script puts one first. */
static char *call(OpenOcd *openocd, const char *script, int timeout_ms, GError **error)
{
    channel_send(openocd->channel, "format {%%d %%s} [catch {%s} fwprof_result] $fwprof_result%c",
                 script, END);
    g_autofree char *reply = channel_receive(openocd->channel, END, timeout_ms, error);
    if (reply == NULL) {
        return NULL;
    }
    const char *result = strchr(reply, ' ');
    if (result == NULL || !g_str_has_prefix(reply, "0 ")) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "it said \"%.200s\"",
                    g_strdelimit(g_strstrip(result != NULL ? (char *)result : reply), "\n", ' '));
        return NULL;
    }
    return g_strdup(result + 1);
}

char *openocd_call(OpenOcd *openocd, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GError) cause = NULL;
    char *result = call(openocd, script, CHANNEL_PATIENCE_MS, &cause);
    if (result == NULL) {
        g_set_error(
            error, G_IO_ERROR, cause->code,
            "OpenOCD at %s failed at `%.40s`: %s; check its log, the probe, and that the target "
            "is powered and awake",
            openocd->address, script, cause->message);
    }
    return result;
}

static bool parse_words(const char *text, uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        guint64 word = g_ascii_strtoull(text, &end, 16);
        if (end == text || word > UINT32_MAX) {
            return false;
        }
        words[i] = (uint32_t)word;
        text = end;
    }
    return *text == '\0';
}

static bool read_memory(Link *link, uint32_t address, uint32_t *words, size_t count, GError **error)
{
    for (size_t done = 0; done < count; done += WORDS_A_CALL) {
        size_t part = MIN(WORDS_A_CALL, count - done);
        g_autofree char *text = openocd_call((OpenOcd *)link, error, "read_memory 0x%08zx 32 %zu",
                                             address + done * sizeof *words, part);
        if (text == NULL) {
            return false;
        }
        if (!parse_words(text, words + done, part)) {
            return link_fail(error, G_IO_ERROR_INVALID_DATA,
                             "OpenOCD's answer to read_memory is not the words asked for; use "
                             "OpenOCD 0.12");
        }
    }
    return true;
}

OpenOcd *openocd_connect(const char *address, GError **error)
{
    bool only_port = *address != '\0' && address[strspn(address, "0123456789")] == '\0';
    g_autofree char *full = g_strconcat(only_port ? "127.0.0.1:" : "", address, NULL);
    g_autoptr(GError) cause = NULL;
    Channel *channel = channel_connect(full, OPENOCD_DEFAULT_PORT, &cause);
    if (channel == NULL) {
        g_set_error(error, G_IO_ERROR, cause->code,
                    "no OpenOCD answers at %s (%s); start it, name its Tcl port with --openocd "
                    "HOST:PORT, or have fwprof start it with -f",
                    full, cause->message);
        return NULL;
    }
    OpenOcd *openocd = g_new(OpenOcd, 1);
    *openocd = (OpenOcd){{read_memory}, channel, g_strdup(full)};
    g_autofree char *target = call(openocd, "target current", GREETING_MS, &cause);
    if (target == NULL) {
        g_set_error(error, G_IO_ERROR, cause->code,
                    "%s is not the Tcl port of an OpenOCD with a target: %s; that port is usually "
                    "6666, not 3333 or 4444",
                    full, cause->message);
        openocd_free(openocd);
        return NULL;
    }
    return openocd;
}

Link *openocd_link(OpenOcd *openocd)
{
    return &openocd->link;
}

/* OpenOCD serves only the calls that it sees happen, and steps over one that it resumes at. So
 * libfwprof has a `nop` before each of its own. */
static const char REPEAT_PENDING_CALL[] =
    "if {[[target current] curstate] eq {halted}} {"
    " set fwprof_pc [expr {[dict get [get_reg -force pc] pc] - 2}];"
    " lassign [read_memory $fwprof_pc 16 2] fwprof_first fwprof_second;"
    " if {($fwprof_first == 0xbf00 || $fwprof_first == 0x46c0) && $fwprof_second == 0xbeab} {"
    "  resume $fwprof_pc } }";

bool openocd_repeat_semihosting(OpenOcd *openocd, GError **error)
{
    g_autofree char *result = openocd_call(openocd, error, REPEAT_PENDING_CALL);
    return result != NULL;
}

void openocd_finish_semihosting(OpenOcd *openocd)
{
    g_free(openocd_call(openocd, NULL, "sleep 50; poll; sleep 50; poll; list"));
}

char *openocd_enable_semihosting(OpenOcd *openocd, GError **error)
{
    static const char label[] = "semihosting base dir:";
    g_autofree char *working = openocd_call(openocd, error, "arm semihosting enable; pwd");
    g_autofree char *base =
        working ? openocd_call(openocd, error, "arm semihosting_basedir") : NULL;
    if (base == NULL) {
        return NULL;
    }
    char *given = g_str_has_prefix(base, label) ? g_strstrip(base + strlen(label)) : "";
    char *folder =
        g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(working, given, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "OpenOCD writes the firmware's files to %s, which is not on this machine; pull "
                    "without --semihosting",
                    folder);
        g_clear_pointer(&folder, g_free);
    }
    return folder;
}

void openocd_free(OpenOcd *openocd)
{
    channel_free(openocd->channel);
    g_free(openocd->address);
    g_free(openocd);
}

/* The command lines of GNU and FreeBSD gprof. Their optional, attached arguments, as in -pmain,
 * are beyond GOption. */
#ifndef CLI_GPROF_OPTIONS_H
#define CLI_GPROF_OPTIONS_H

#include "analysis/gprof.h"
#include "output/gprof_text.h"

/* Starts zeroed. */
typedef struct {
    GprofRequest request;
    GprofStyle style;
    GprofSections asked;
    GprofSections refused;
    bool bsd;
    bool sum;
    bool names_from_capture;
    GPtrArray *source_folders; /* or NULL */
    const char *text;          /* if set, print it and do nothing else */
    GPtrArray *operands;       /* ends with NULL */
} GprofOptions;

bool gprof_options_parse(GprofOptions *options, int argc, char **argv, GError **error);

void gprof_options_clear(GprofOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GprofOptions, gprof_options_clear)

#endif

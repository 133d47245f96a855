/* Pieces of text reports. Numbers are formatted here, and not by printf, because that would take
 * most of a large report's time. A `width` pads on the left, and is exceeded rather than cut. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All zero for a file or a pipe. */
typedef struct {
    unsigned columns; /* the terminal's width */
    bool colour;
    bool unicode;
} TextStyle;

typedef enum {
    TEXT_PLAIN,
    TEXT_STRONG,
    TEXT_FAINT,
    TEXT_WARNING,
    TEXT_HOT,
    TEXT_BAR,
} TextColour;

/* As g_string_append_len(), in a fraction of its time. */
void text_append(GString *out, const char *text, size_t length);

void text_spaces(GString *out, size_t count);

/* Our own ASCII text, right-aligned. */
void text_right(GString *out, const char *text, unsigned width);

void text_integer(GString *out, uint64_t value, unsigned width);

/* With commas between the thousands. */
void text_grouped(GString *out, uint64_t value, unsigned width);

/* As "%*.*f" gives, but for ties. */
void text_fixed(GString *out, double value, unsigned decimals, unsigned width);

/* Three digits and a unit from ns to s, so that a short time is never 0.00. The unit takes the
 * last two columns. */
void text_seconds(GString *out, double seconds, unsigned width);

/* A user's text, with control characters and bytes that are not UTF-8 written as \xNN. */
void text_escaped(GString *out, const char *text);

/* The same, with its middle left out if the line that it ends would not fit the terminal once
 * `reserved` more columns are added. */
void text_fitted(GString *out, const TextStyle *style, const char *text, unsigned reserved);

/* A user's or our text and a newline, broken at spaces to fit the terminal. */
void text_paragraph(GString *out, const TextStyle *style, TextColour colour, const char *text);

/* Colours what follows, on a terminal. */
void text_colour(GString *out, const TextStyle *style, TextColour colour);

/* A bar that fills `fraction` of `width` columns, and spaces for the rest. */
void text_bar(GString *out, const TextStyle *style, double fraction, unsigned width);

#endif

#include "output/text.h"

#include <math.h>
#include <string.h>

#define NUMBER_SIZE 32 /* 20 digits, their commas and a point */
#define SHORTEST_FITTED 12

static char *extend(GString *out, size_t count)
{
    size_t start = out->len;
    if (start + count < out->allocated_len) {
        out->len += count;
        out->str[out->len] = '\0';
    } else {
        g_string_set_size(out, start + count);
    }
    return out->str + start;
}

static void append_right(GString *out, const char *text, size_t length, size_t width)
{
    size_t padding = width > length ? width - length : 0;
    char *at = extend(out, padding + length);
    memset(at, ' ', padding);
    memcpy(at + padding, text, length);
}

void text_append(GString *out, const char *text, size_t length)
{
    memcpy(extend(out, length), text, length);
}

void text_spaces(GString *out, size_t count)
{
    append_right(out, "", 0, count);
}

void text_right(GString *out, const char *text, unsigned width)
{
    append_right(out, text, strlen(text), width);
}

static void append_number(GString *out, uint64_t value, unsigned decimals, bool grouped,
                          unsigned width)
{
    char digits[NUMBER_SIZE];
    char *at = digits + sizeof digits;
    for (unsigned place = 0; value > 0 || place <= decimals; place++, value /= 10) {
        if (place > 0 && (grouped ? place % 3 == 0 : place == decimals)) {
            *--at = grouped ? ',' : '.';
        }
        *--at = (char)('0' + value % 10);
    }
    append_right(out, at, (size_t)(digits + sizeof digits - at), width);
}

void text_integer(GString *out, uint64_t value, unsigned width)
{
    append_number(out, value, 0, false, width);
}

void text_grouped(GString *out, uint64_t value, unsigned width)
{
    append_number(out, value, 0, true, width);
}

void text_fixed(GString *out, double value, unsigned decimals, unsigned width)
{
    static const double POWERS[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    double scaled = decimals < G_N_ELEMENTS(POWERS) ? value * POWERS[decimals] : INFINITY;
    if (scaled >= 0 && scaled < 0x1p52) {
        append_number(out, (uint64_t)llrint(scaled), decimals, false, width);
    } else {
        g_string_append_printf(out, "%*.*f", (int)width, (int)decimals, value);
    }
}

void text_seconds(GString *out, double seconds, unsigned width)
{
    static const char *const UNITS[] = {" s ", " ms", " us", " ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < G_N_ELEMENTS(UNITS); unit++) {
        seconds *= 1000;
    }
    unsigned decimals = seconds >= 99.95 || seconds <= 0 ? 0 : seconds >= 9.995 ? 1 : 2;
    text_fixed(out, seconds, decimals, width > 3 ? width - 3 : 0);
    append_right(out, UNITS[unit], unit == 0 && width == 0 ? 2 : 3, 0);
}

void text_escaped(GString *out, const char *text)
{
    while (*text != '\0') {
        size_t length = 0;
        while (text[length] >= ' ' && text[length] <= '~') {
            length++;
        }
        gunichar character = length == 0 ? g_utf8_get_char_validated(text, -1) : 0;
        if (length == 0 && g_unichar_validate(character) && g_unichar_isprint(character)) {
            length = (size_t)(g_utf8_next_char(text) - text);
        }
        if (length > 0) {
            append_right(out, text, length, 0);
            text += length;
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

static unsigned character_columns(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
}

/* Of escaped text, in which the only control characters are our colours. */
static unsigned columns_of(const char *text)
{
    unsigned columns = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        if (*text == '\033') {
            text += strcspn(text, "m");
        } else {
            columns += character_columns(text);
        }
    }
    return columns;
}

static const char *last_line(const GString *out)
{
    const char *at = out->str + out->len;
    while (at > out->str && at[-1] != '\n') {
        at--;
    }
    return at;
}

/* The end of the longest start of `text` that takes at most `columns`. */
static const char *skip_columns(const char *text, unsigned columns)
{
    for (; *text != '\0' && character_columns(text) <= columns; text = g_utf8_next_char(text)) {
        columns -= character_columns(text);
    }
    return text;
}

void text_fitted(GString *out, const TextStyle *style, const char *text, unsigned reserved)
{
    if (style->columns == 0) {
        text_escaped(out, text);
        return;
    }
    unsigned used = columns_of(last_line(out)) + reserved;
    unsigned room = MAX(style->columns, used + SHORTEST_FITTED) - used;
    size_t start = out->len;
    text_escaped(out, text);
    unsigned needed = columns_of(out->str + start);
    if (needed > room) {
        /* The end stays too: it has the clone suffix, or the file that tells statics apart. */
        unsigned tail = (room - 3) / 3;
        const char *cut = skip_columns(out->str + start, room - 3 - tail);
        const char *resume = skip_columns(out->str + start, needed - tail + 1);
        gssize position = cut - out->str;
        g_string_erase(out, position, resume - cut);
        g_string_insert(out, position, "...");
    }
}

void text_paragraph(GString *out, const TextStyle *style, TextColour colour, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    text_colour(out, style, colour);
    for (char **word = words; *word != NULL; word++) {
        size_t space = out->len;
        text_spaces(out, word != words);
        text_escaped(out, *word);
        if (word != words && style->columns > 0 && columns_of(last_line(out)) > style->columns) {
            out->str[space] = '\n';
        }
    }
    text_colour(out, style, TEXT_PLAIN);
    g_string_append_c(out, '\n');
}

void text_colour(GString *out, const TextStyle *style, TextColour colour)
{
    static const char *const CODES[] = {
        [TEXT_PLAIN] = "\033[0m",    [TEXT_STRONG] = "\033[1m", [TEXT_FAINT] = "\033[2m",
        [TEXT_WARNING] = "\033[33m", [TEXT_HOT] = "\033[1;31m", [TEXT_BAR] = "\033[36m",
    };
    if (style->colour) {
        g_string_append(out, CODES[colour]);
    }
}

void text_bar(GString *out, const TextStyle *style, double fraction, unsigned width)
{
    const gunichar FULL_BLOCK = 0x2588; /* the next seven are each an eighth narrower */
    unsigned steps = style->unicode ? 8 : 1;
    unsigned filled = (unsigned)lrint(CLAMP(fraction, 0, 1) * width * steps);
    text_colour(out, style, TEXT_BAR);
    for (unsigned column = 0; column < width; column++) {
        unsigned part = MIN(filled, steps);
        g_string_append_unichar(out, part == 0        ? ' '
                                     : style->unicode ? FULL_BLOCK + 8 - part
                                                      : '#');
        filled -= part;
    }
    text_colour(out, style, TEXT_PLAIN);
}

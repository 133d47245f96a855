#include "rule.h"

#include <stdlib.h>

typedef struct {
    const char *next;
    int32_t median;
    int32_t swing;
} Parser;

/* NOLINTBEGIN(misc-no-recursion): the reports count this recursion once */
static int32_t parse_sum(Parser *parser);

static int32_t parse_value(Parser *parser)
{
    char first = *parser->next++;
    if (first == 'm' || first == 's') {
        return first == 'm' ? parser->median : parser->swing;
    }
    if (first == '(') {
        int32_t value = parse_sum(parser);
        parser->next++;
        return value;
    }
    char *end = NULL;
    int32_t number = (int32_t)strtol(parser->next - 1, &end, 10);
    parser->next = end;
    return number;
}

static int32_t parse_product(Parser *parser)
{
    int32_t value = parse_value(parser);
    if (*parser->next != '*') {
        return value;
    }
    parser->next++;
    return value * parse_product(parser);
}

static int32_t parse_sum(Parser *parser)
{
    int32_t sum = parse_product(parser);
    while (*parser->next == '+' || *parser->next == '-') {
        int32_t sign = *parser->next++ == '+' ? 1 : -1;
        sum += sign * parse_product(parser);
    }
    return sum;
}
/* NOLINTEND(misc-no-recursion) */

int32_t rule_evaluate(const char *rule, int32_t median, int32_t swing)
{
    Parser parser = {rule, median, swing};
    return parse_sum(&parser);
}

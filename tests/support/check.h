/* cmocka, with the headers that it needs first and the assertions that it lacks. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    check_near((double)(value), (double)(expected), (double)(tolerance), __FILE__, __LINE__)

void check_contains(const char *text, const char *part, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

#endif

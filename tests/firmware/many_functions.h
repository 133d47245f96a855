/* Expand a macro for many numbers: EACH_OF_256(macro) gives macro(110) to macro(487). */
#ifndef MANY_FUNCTIONS_H
#define MANY_FUNCTIONS_H

/* clang-format off */
#define EACH_OF_8(macro, n) \
    macro(n##0) macro(n##1) macro(n##2) macro(n##3) macro(n##4) macro(n##5) macro(n##6) macro(n##7)
#define EACH_OF_64_FROM(macro, n) \
    EACH_OF_8(macro, n##1) EACH_OF_8(macro, n##2) EACH_OF_8(macro, n##3) EACH_OF_8(macro, n##4) \
    EACH_OF_8(macro, n##5) EACH_OF_8(macro, n##6) EACH_OF_8(macro, n##7) EACH_OF_8(macro, n##8)
#define EACH_OF_256(macro) \
    EACH_OF_64_FROM(macro, 1) EACH_OF_64_FROM(macro, 2) EACH_OF_64_FROM(macro, 3) \
    EACH_OF_64_FROM(macro, 4)
#define EACH_OF_512(macro) \
    EACH_OF_256(macro) EACH_OF_64_FROM(macro, 5) EACH_OF_64_FROM(macro, 6) \
    EACH_OF_64_FROM(macro, 7) EACH_OF_64_FROM(macro, 8)
/* clang-format on */

#endif

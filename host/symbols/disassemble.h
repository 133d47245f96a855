/* Thumb code as text, by Capstone. */
#ifndef SYMBOLS_DISASSEMBLE_H
#define SYMBOLS_DISASSEMBLE_H

#include "model/listing.h"

/* Fills the listing's instructions; for other machines, or code that is not in the program, with
 * none. With PROGRAM_CALLS loaded, calls name their callees. */
bool disassemble_function(const Program *program, Listing *listing, GError **error);

#endif

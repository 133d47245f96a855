#include "model/listing.h"

void listing_file_free(ListingFile *file)
{
    g_free(file->path);
    g_ptr_array_unref(file->lines);
    g_free(file->text);
    g_free(file);
}

static void clear_instruction(gpointer instruction)
{
    g_free(((ListingInstruction *)instruction)->text);
}

Listing *listing_new(uint32_t function)
{
    Listing *listing = g_new(Listing, 1);
    listing->function = function;
    listing->lines = g_array_new(FALSE, FALSE, sizeof(ListingLine));
    listing->instructions = g_array_new(FALSE, FALSE, sizeof(ListingInstruction));
    g_array_set_clear_func(listing->instructions, clear_instruction);
    return listing;
}

void listing_free(Listing *listing)
{
    g_array_unref(listing->lines);
    g_array_unref(listing->instructions);
    g_free(listing);
}

const char *listing_text(const ListingLine *line)
{
    const GPtrArray *lines = line->file->lines;
    return line->line - 1 < lines->len ? g_ptr_array_index(lines, line->line - 1) : NULL;
}

#include "analysis/plot.h"

#include "model/sort.h"

#include <math.h>

#define WIDEST_GAP 4096
#define COLUMN_STEP 2 /* so that no instruction is split between columns */

/* A stretch of code, and where it starts on the axis. */
typedef struct {
    uint64_t start;
    uint64_t end;
    double offset;
} Region;

typedef struct {
    Plot *plot;
    GArray *regions;
    double first;     /* the position of the first column */
    double width;     /* of a column */
    const char *name; /* the latest function, the column that it is in and its share there */
    guint column;
    double share;
    double *best; /* by column: the share of the function that names it */
} Layout;

static bool has_address(const FlatRow *row)
{
    return row->end > row->start;
}

static GArray *find_regions(const Flat *flat, double *length)
{
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(Region));
    for (guint i = 0; i < flat->program->spans->len; i++) {
        const ProgramSpan *span = &g_array_index(flat->program->spans, ProgramSpan, i);
        g_array_append_val(regions, ((Region){span->start, span->end, 0}));
    }
    for (guint i = 0; i < flat->rows->len; i++) {
        const FlatRow *row = flat_row(flat, i);
        if (row->kind == FLAT_UNKNOWN) {
            g_array_append_val(regions, ((Region){row->start, row->end, 0}));
        }
    }
    sort_by_key(regions);
    Region *all = (Region *)(void *)regions->data;
    guint last = 0;
    for (guint i = 1; i < regions->len; i++) {
        if (all[i].start - MIN(all[i].start, all[last].end) <= WIDEST_GAP) {
            all[last].end = MAX(all[last].end, all[i].end);
        } else {
            all[i].offset = all[last].offset + (double)(all[last].end - all[last].start);
            all[++last] = all[i];
        }
    }
    *length = all[last].offset + (double)(all[last].end - all[last].start);
    return g_array_set_size(regions, last + 1);
}

static double position_of(const Layout *layout, uint64_t address)
{
    guint before = sort_count_up_to(layout->regions, address);
    const Region *region = &g_array_index(layout->regions, Region, MAX(before, 1) - 1);
    return region->offset + (double)(address - MIN(address, region->start));
}

static void place_columns(const Layout *layout)
{
    Plot *plot = layout->plot;
    const Region *region = &g_array_index(layout->regions, Region, 0);
    const Region *last = region + layout->regions->len - 1;
    for (guint i = 0; i <= plot->count; i++) {
        double position = layout->first + i * layout->width;
        const Region *before = region;
        while (region < last && region[1].offset <= position) {
            region++;
        }
        uint64_t address = region->start + (uint64_t)round(position - region->offset);
        if (i < plot->count) {
            plot->columns[i] = (PlotColumn){address, .after_gap = i > 0 && region != before};
        } else {
            plot->end = address;
        }
    }
}

static void add_to_column(Layout *layout, guint column, const char *name, double share)
{
    bool continues = name == layout->name && column == layout->column;
    layout->share = (continues ? layout->share : 0) + share;
    layout->name = name;
    layout->column = column;
    layout->plot->columns[column].share += share;
    if (layout->share > layout->best[column]) {
        layout->best[column] = layout->share;
        layout->plot->columns[column].name = name;
    }
}

static void add_row(Layout *layout, const FlatRow *row)
{
    Plot *plot = layout->plot;
    double share = row->self / (double)plot->samples;
    double start = (position_of(layout, row->start) - layout->first) / layout->width;
    double length = (double)(row->end - row->start) / layout->width;
    plot->before += share * CLAMP(-start / length, 0, 1);
    for (guint i = (guint)CLAMP(start, 0, plot->count); i < plot->count && i < start + length;
         i++) {
        double overlap = MIN(start + length, i + 1) - MAX(start, i);
        add_to_column(layout, i, row->label, share * overlap / length);
    }
}

static void add_rows(Layout *layout, const Flat *flat)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(SortEntry));
    for (guint i = 0; i < flat->rows->len; i++) {
        const FlatRow *row = flat_row(flat, i);
        if (has_address(row)) {
            g_array_append_val(order, ((SortEntry){row->start, i}));
        } else if (row->self > 0) {
            layout->plot->without_address += row->self / (double)flat->samples;
        }
    }
    sort_by_key(order);
    for (guint i = 0; i < order->len; i++) {
        add_row(layout, flat_row(flat, g_array_index(order, SortEntry, i).index));
    }
}

static bool names_a_peak(const Plot *plot, const char *name)
{
    for (guint i = 0; i < plot->peak_count; i++) {
        if (plot->columns[plot->peaks[i]].name == name) {
            return true;
        }
    }
    return false;
}

static gint compare_peaks(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer context)
{
    return (gint) * (const guint *)a - (gint) * (const guint *)b;
}

static void find_peaks(Plot *plot)
{
    while (plot->peak_count < PLOT_PEAKS) {
        const PlotColumn *best = NULL;
        for (const PlotColumn *column = plot->columns; column < plot->columns + plot->count;
             column++) {
            if (column->name != NULL && !names_a_peak(plot, column->name) &&
                (best == NULL || column->share > best->share)) {
                best = column;
            }
        }
        if (best == NULL) {
            break;
        }
        plot->tallest = MAX(plot->tallest, best->share);
        plot->peaks[plot->peak_count++] = (guint)(best - plot->columns);
    }
    g_qsort_with_data(plot->peaks, (gint)plot->peak_count, sizeof(guint), compare_peaks, NULL);
}

Plot *plot_new(const Flat *flat, double low, double high, guint columns)
{
    double length = 0;
    g_autoptr(GArray) regions = find_regions(flat, &length);
    double first = floor(length * low / COLUMN_STEP) * COLUMN_STEP;
    double shown = MAX(length * high - first, 1);
    double width = ceil(shown / columns / COLUMN_STEP) * COLUMN_STEP;
    Plot *plot = g_new0(Plot, 1);
    plot->program = program_file_name(flat->program->path);
    plot->samples = flat->samples;
    plot->count = (guint)ceil(shown / width);
    plot->columns = g_new0(PlotColumn, plot->count);
    double *best = g_new0(double, plot->count);
    Layout layout = {plot, regions, first, width, .best = best};
    place_columns(&layout);
    add_rows(&layout, flat);
    double cumulative = plot->before;
    for (guint i = 0; i < plot->count; i++) {
        cumulative += plot->columns[i].share;
        plot->columns[i].cumulative = cumulative;
    }
    find_peaks(plot);
    g_free(best);
    return plot;
}

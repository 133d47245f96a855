#include "model/gprof.h"

GprofReport *gprof_report_new(void)
{
    GprofReport *report = g_new0(GprofReport, 1);
    report->rows = g_array_new(FALSE, FALSE, sizeof(GprofRow));
    report->cuts = g_array_new(FALSE, FALSE, sizeof(GraphArc));
    report->sites = g_array_new(FALSE, FALSE, sizeof(GprofSite));
    report->annotations = g_array_new(FALSE, FALSE, sizeof(GprofCount));
    report->executions = g_array_new(FALSE, FALSE, sizeof(GprofCount));
    report->unmatched = g_ptr_array_new_with_free_func(g_free);
    return report;
}

void gprof_report_free(GprofReport *report)
{
    g_clear_pointer(&report->graph, graph_free);
    g_clear_pointer(&report->lines, flat_free);
    g_clear_pointer(&report->flat, flat_free);
    g_array_unref(report->rows);
    g_clear_pointer(&report->order, g_array_unref);
    g_free(report->number);
    g_free(report->shown);
    g_free(report->cut_calls);
    g_free(report->loops);
    g_array_unref(report->cuts);
    g_array_unref(report->sites);
    g_array_unref(report->annotations);
    g_array_unref(report->executions);
    g_ptr_array_unref(report->unmatched);
    g_free(report);
}

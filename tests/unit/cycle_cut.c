/* Cycle breaking on random graphs, held to its definition. */
#include "analysis/cycle_cut.h"

#include "analysis/graph.h"
#include "analysis/hits.h"
#include "support/check.h"

static GArray *random_arcs(GRand *random, gint32 nodes)
{
    GArray *arcs = g_array_new(FALSE, FALSE, sizeof(GraphArc));
    for (gint32 i = 1; i < 3 * nodes; i++) {
        /* The first arcs make every node reachable from node 0. */
        GraphArc arc = {.caller = (uint32_t)g_rand_int_range(random, 0, MIN(i, nodes)),
                        .callee = (uint32_t)(i < nodes ? i : g_rand_int_range(random, 1, nodes)),
                        .calls = (uint64_t)g_rand_int_range(random, 1, 100)};
        g_array_append_val(arcs, arc);
    }
    return arcs;
}

static Graph *graph_without(const Graph *graph, const bool *cut)
{
    g_autoptr(GArray) arcs = g_array_new(FALSE, FALSE, sizeof(GraphArc));
    for (guint i = 0; i < graph->arcs->len; i++) {
        g_array_append_vals(arcs, graph_arc(graph, i), !cut[i]);
    }
    return graph_new(graph->flat, arcs);
}

static uint32_t largest_cycle(const Graph *graph, const bool *cut)
{
    g_autoptr(Graph) rest = graph_without(graph, cut);
    uint32_t largest = 0;
    for (guint i = 0; i < rest->cycles->len; i++) {
        largest = MAX(largest, graph_cycle(rest, i)->member_count);
    }
    return largest;
}

static void every_cut_is_needed_and_no_time_is_lost(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Program) program = program_new(NULL);
    g_autoptr(Profile) profile = profile_new();
    guint cuts = 0;
    for (guint round = 0; round < 300; round++) {
        gint32 nodes = g_rand_int_range(random, 2, 40);
        g_autoptr(Flat) flat = flat_new(program, profile, FLAT_BY_FUNCTION);
        for (gint32 i = 0; i < nodes; i++) {
            hits_append_row(flat, FLAT_FUNCTION, "", 1);
        }
        g_autoptr(GArray) arcs = random_arcs(random, nodes);
        g_autoptr(Graph) graph = graph_new(flat, arcs);
        uint32_t limit = 2 + round % 7;
        g_autofree bool *cut = cycle_cut(graph, limit);
        assert_in_range(largest_cycle(graph, cut), 0, limit - 1);
        g_autoptr(Graph) rest = graph_without(graph, cut);
        assert_near(graph_total(rest, 0), nodes, 1e-9);
        for (guint i = 0; i < arcs->len; i++) {
            if (cut[i]) {
                cut[i] = false;
                assert_true(largest_cycle(graph, cut) >= limit);
                cut[i] = true;
                cuts++;
            }
        }
    }
    assert_true(cuts > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_is_needed_and_no_time_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

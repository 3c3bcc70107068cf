/*
 * Placement on hosts that we do not have, from tests/machine/topologies/:
 *
 *   two-sockets   cores 0-3 and 4-7, each with a second thread 8 higher; four cards on each socket
 *   cpuless-node  socket 0 also has node 2; node 3 has a card and no CPUs; one card has no known place
 *   confined      a cgroup allows socket 1 and its node alone
 */
#include <hwloc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "harness/devices/placement.h"
#include "tests/support/program.h"

static struct gb_topology *topology;
static const char *taskset;

int __real_hwloc_get_cpubind(hwloc_topology_t hwloc, hwloc_cpuset_t cpus, int flags);

int __wrap_hwloc_get_cpubind(hwloc_topology_t hwloc, hwloc_cpuset_t cpus, int flags)
{
    return taskset ? hwloc_bitmap_list_sscanf(cpus, taskset) : __real_hwloc_get_cpubind(hwloc, cpus, flags);
}

/* A file's name, a synthetic description, or NULL for this host. */
static void start_on(const char *host, const char *mask)
{
    char path[128];
    struct gb_error err;
    unsetenv("HWLOC_XMLFILE");
    unsetenv("HWLOC_SYNTHETIC");
    if (host && strstr(host, ".xml")) {
        snprintf(path, sizeof path, "tests/machine/topologies/%s", host);
        setenv("HWLOC_XMLFILE", path, 1);
    } else if (host)
        setenv("HWLOC_SYNTHETIC", host, 1);
    taskset = mask;
    gb_topology_close(topology);
    topology = gb_topology_open(&err);
    assert_non_null(topology);
}

static struct gb_place place_card(const char *pci, enum gb_affinity affinity)
{
    struct gb_device card = gb_device_blank();
    gb_copy_text(card.label, sizeof card.label, "gpu0");
    gb_copy_text(card.pci, sizeof card.pci, pci);
    return gb_place_for(topology, &card, affinity);
}

static struct gb_place place_core(int index)
{
    return gb_place_for(topology, &(struct gb_device){.is_cpu = true, .index = index}, GB_AFFINITY_NONE);
}

static void assert_place(struct gb_place place, const char *cpus, int cores, int node, const char *warning)
{
    assert_string_equal(place.cpus, cpus);
    assert_int_equal(place.cores, cores);
    assert_int_equal(place.numa_node, node);
    if (warning)
        assert_contains(place.warning, warning);
    else
        assert_string_equal(place.warning, "");
}

static void each_card_gets_its_own_socket(void **state)
{
    (void)state;
    start_on("two-sockets.xml", NULL);
    const char *const first[] = {"0000:01:00.0", "0000:02:00.0", "0000:03:00.0", "0000:04:00.0"};
    const char *const second[] = {"0000:81:00.0", "0000:82:00.0", "0000:83:00.0", "0001:01:00.0"};
    for (int i = 0; i < 4; i++) {
        assert_place(place_card(first[i], GB_AFFINITY_NEAR), "0-3,8-11", 4, 0, NULL);
        assert_place(place_card(first[i], GB_AFFINITY_FAR), "4-7,12-15", 4, 1, NULL);
        assert_place(place_card(second[i], GB_AFFINITY_NEAR), "4-7,12-15", 4, 1, NULL);
        assert_place(place_card(second[i], GB_AFFINITY_FAR), "0-3,8-11", 4, 0, NULL);
    }
    assert_place(place_card(first[0], GB_AFFINITY_NONE), "", 8, -1, NULL);
    assert_place(place_core(5), "5,13", 1, 1, NULL);
    assert_string_equal(gb_topology_cpu_model(topology), "Example 9000");
}

static void shares_are_whole_cores_and_wrap(void **state)
{
    (void)state;
    start_on("two-sockets.xml", NULL);
    struct gb_place whole = place_card("0000:81:00.0", GB_AFFINITY_NEAR);
    assert_place(gb_place_share(topology, &whole, 0, 2, 0), "4-5,12-13", 2, 1, NULL);
    assert_place(gb_place_share(topology, &whole, 1, 2, 0), "6-7,14-15", 2, 1, NULL);
    assert_place(gb_place_share(topology, &whole, 5, 6, 0), "5,13", 1, 1, NULL);
    assert_place(gb_place_share(topology, &whole, 1, 2, 3), "4-5,7,12-13,15", 3, 1, NULL);
    assert_place(gb_place_share(topology, &whole, 1, 2, 9), "4-7,12-15", 4, 1, NULL);
}

static void nothing_leaves_the_starting_mask(void **state)
{
    (void)state;
    start_on("two-sockets.xml", "5-6");
    assert_int_equal(gb_topology_cores(topology), 2);
    assert_place(place_core(1), "6", 1, 1, NULL);
    assert_place(place_card("0000:81:00.0", GB_AFFINITY_NEAR), "5-6", 2, 1, NULL);
    assert_place(place_card("0000:81:00.0", GB_AFFINITY_FAR), "5-6", 2, 1, "no allowed core is far");
    assert_place(place_card("0000:01:00.0", GB_AFFINITY_NEAR), "5-6", 2, 0, "near gpu0 (0-3,8-11)");
    start_on("confined.xml", NULL);
    assert_place(place_card("0000:01:00.0", GB_AFFINITY_NEAR), "2-3", 2, -1, "near gpu0 (0-1)");
}

static void memory_is_never_bound_to_a_node_without_cpus(void **state)
{
    (void)state;
    start_on("cpuless-node.xml", NULL);
    assert_place(place_card("0000:01:00.0", GB_AFFINITY_NEAR), "0-1", 2, 0, NULL);
    assert_place(place_card("0000:81:00.0", GB_AFFINITY_FAR), "0-1", 2, 0, NULL);
    assert_place(place_card("0000:c1:00.0", GB_AFFINITY_NEAR), "0-3", 4, -1, "does not say");
    assert_place(place_card("0000:e1:00.0", GB_AFFINITY_NEAR), "0-3", 4, -1, "does not say");
}

static void with_one_node_every_core_is_near(void **state)
{
    (void)state;
    start_on("numa:1 core:8 pu:2", NULL);
    assert_place(place_card("0000:00:06.0", GB_AFFINITY_NEAR), "0-15", 8, 0, NULL);
}

static void a_list_too_long_loses_whole_cores(void **state)
{
    (void)state;
    char even[1024] = "";
    for (int cpu = 0; cpu < 256; cpu += 2)
        gb_append(even, sizeof even, ",", "%d", cpu);
    start_on("numa:1 core:256 pu:1", even);
    struct gb_place place = place_card("", GB_AFFINITY_NEAR);
    assert_int_equal(place.cores, 77);
    assert_memory_equal(place.cpus, even, strlen(place.cpus));
    assert_int_equal(even[strlen(place.cpus)], ',');
}

static void binding_moves_this_thread(void **state)
{
    (void)state;
    start_on(NULL, NULL);
    struct gb_place place = place_core(gb_topology_cores(topology) - 1);
    gb_place_bind(topology, &place);
    cpu_set_t now;
    assert_int_equal(sched_getaffinity(0, sizeof now, &now), 0);
    assert_true(*place.cpus && CPU_ISSET(strtol(place.cpus, NULL, 10), &now));
    start_on(NULL, NULL);
    assert_int_equal(gb_topology_cores(topology), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_card_gets_its_own_socket),
        cmocka_unit_test(shares_are_whole_cores_and_wrap),
        cmocka_unit_test(nothing_leaves_the_starting_mask),
        cmocka_unit_test(memory_is_never_bound_to_a_node_without_cpus),
        cmocka_unit_test(with_one_node_every_core_is_near),
        cmocka_unit_test(a_list_too_long_loses_whole_cores),
        cmocka_unit_test(binding_moves_this_thread),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gb_topology_close(topology);
    return failures;
}

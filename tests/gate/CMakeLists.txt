gb_add_test(gate_statistics SOURCES test_statistics.c made_up.c)
gb_add_test(gate_compare SOURCES test_compare.c made_up.c)
gb_add_test(gate_baseline SOURCES test_baseline.c)

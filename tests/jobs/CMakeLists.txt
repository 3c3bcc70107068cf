gb_add_test(mps SOURCES test_mps.c jobs.c)
gb_add_test(command SOURCES test_command.c jobs.c)
gb_add_test(metric SOURCES test_metric.c)

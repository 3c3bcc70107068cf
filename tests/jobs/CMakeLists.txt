gb_add_test(mps SOURCES test_mps.c jobs.c)
gb_add_test(command SOURCES test_command.c jobs.c)
target_link_options(test_command PRIVATE LINKER:--wrap=gb_monitor_processes)
gb_add_test(metric SOURCES test_metric.c)

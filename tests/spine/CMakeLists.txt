gb_add_test(common SOURCES test_common.c)
gb_add_test(window SOURCES test_window.c)
gb_add_test(plan SOURCES test_plan.c)
gb_add_test(host_memory SOURCES test_host_memory.c LIBRARIES -Wl,--wrap=gb_cgroup_limit_bytes)
gb_add_test(rows SOURCES test_rows.c)
gb_add_test(usage SOURCES test_usage.c)
gb_add_test(run SOURCES test_run.c ON cpu gpu)
gb_add_test(wrong SOURCES test_wrong.c ON cpu gpu)

# The real program, with every answer damaged on its way out of a kernel.
add_executable(gpubench-saboteur saboteur.c ${PROJECT_SOURCE_DIR}/bench/main.c)
target_link_libraries(gpubench-saboteur PRIVATE gb_product)
target_link_options(gpubench-saboteur PRIVATE -Wl,--wrap=gb_instance_open)
add_dependencies(test_wrong gpubench-saboteur)

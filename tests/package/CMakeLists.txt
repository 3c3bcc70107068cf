gb_add_test(package SOURCES test_package.c)
# It compiles the project anew, on every core.
set_tests_properties(package PROPERTIES LABELS package RUN_SERIAL ON)
gb_add_test(setup SOURCES test_setup.c)
gb_add_test(measure_scripts SOURCES test_measure.c)

gb_find_library(lapacke lapacke.h)
gb_add_test(bisect SOURCES test_bisect.c ON cpu gpu)
gb_add_test(bisect_accuracy SOURCES test_accuracy.c LIBRARIES gb::lapacke ON cpu gpu)
gb_add_test(bisect_batch SOURCES test_batch.c)
gb_add_test(bisect_reader SOURCES test_reader.c)

set(reader read.c lines.c table.c heading.c market.c fields.c columns.c)
list(TRANSFORM reader PREPEND ${PROJECT_SOURCE_DIR}/kernels/bisect/)
gb_add_fuzzer(fuzz_matrix gb_kernels ${reader})

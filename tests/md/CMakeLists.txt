gb_add_test(md SOURCES test_md.c ON cpu gpu)
gb_add_test(md_check SOURCES test_check.c ON cpu gpu)
gb_add_test(md_lammps SOURCES test_lammps.c ON cpu gpu)

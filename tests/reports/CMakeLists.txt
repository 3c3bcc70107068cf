foreach(name show sharing machines pictures)
  gb_add_test(reports_${name} SOURCES test_${name}.c invented.c)
endforeach()
gb_add_test(reports_table SOURCES test_table.c)

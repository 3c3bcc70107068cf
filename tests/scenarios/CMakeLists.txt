if(NOT GB_HAVE_CUDA OR NOT GB_NVML_INCLUDE)
  return()
endif()

add_library(gb_scenario STATIC scenario.c)
target_link_libraries(gb_scenario PUBLIC gb_test_support)

foreach(name cards access faults sharing health links)
  gb_add_test(scenario_${name} SOURCES test_${name}.c LIBRARIES gb_scenario)
  add_dependencies(test_scenario_${name} gpubench-standin)
endforeach()

gb_find_library(cmocka cmocka.h)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(gb_test_support STATIC ${support})
target_link_libraries(gb_test_support PUBLIC gb::cmocka gb_harness)

if(GB_SANITIZE)
  set(GB_TEST_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/fail-on-reports.sh)
endif()

# gb_add_test(NAME SOURCES file... [LIBRARIES lib...] [ON cpu gpu])
# A cmocka program, run in the project's root, once for each word after ON (default: cpu), which it gets as its
# argument. The gpu run has the label gpu, and exits with 77 to be skipped where there is no GPU.
function(gb_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;ON")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE gb_test_support gb_product ${test_LIBRARIES})
  add_dependencies(test_${name} gpubench)
  if(NOT test_ON OR cpu IN_LIST test_ON)
    add_test(NAME ${name} COMMAND ${GB_TEST_LAUNCHER} $<TARGET_FILE:test_${name}> cpu
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
  endif()
  if(gpu IN_LIST test_ON)
    add_test(NAME ${name}_gpu COMMAND test_${name} gpu WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}_gpu PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 LABELS gpu RESOURCE_LOCK gpu)
  endif()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

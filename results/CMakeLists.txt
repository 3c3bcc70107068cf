# The gnuplot scripts are built in: scripts.def has SCRIPT("name", "text") for each, with every byte in hex.
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/gnuplot/*.gp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  file(READ ${script} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" text "${hex}")
  string(APPEND definitions "SCRIPT(\"${name}\", \"${text}\")\n")
endforeach()
file(CONFIGURE OUTPUT scripts.def CONTENT "@definitions@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
gb_add_library(gb_results ${sources})
target_link_libraries(gb_results PUBLIC gb_common gb::csv gb::jansson)

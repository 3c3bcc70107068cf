file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
gb_add_library(gb_results ${sources})
target_link_libraries(gb_results PUBLIC gb_common gb::csv gb::jansson)

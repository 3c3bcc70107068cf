file(GLOB sources CONFIGURE_DEPENDS *.c)
gb_add_library(gb_common ${sources})
target_link_libraries(gb_common PUBLIC m Threads::Threads)

gb_add_test(bandwidth SOURCES test_bandwidth.c ON cpu gpu)
gb_add_test(bandwidth_links SOURCES test_links.c host_card.c)

if(GB_HAVE_CUDA)
  add_executable(bare_copy bare_copy.c)
  target_link_libraries(bare_copy PRIVATE gb_common CUDA::cudart_static)
endif()

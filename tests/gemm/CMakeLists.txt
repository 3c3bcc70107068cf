gb_add_test(gemm SOURCES test_gemm.c ON cpu gpu)
gb_add_test(gemm_types SOURCES test_types.c ../bandwidth/host_card.c)

if(TARGET CUDA::cublas AND TARGET CUDA::cublasLt)
  add_executable(bare_gemm bare_gemm.c)
  target_link_libraries(bare_gemm PRIVATE gb_common CUDA::cublas CUDA::cublasLt CUDA::cudart_static)
endif()

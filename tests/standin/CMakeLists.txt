# gpubench-standin: the product's own objects on a stand-in for CUDA and NVML. See docs/testing.md.
if(NOT GB_HAVE_CUDA OR NOT GB_NVML_INCLUDE)
  message(STATUS "Without CUDA's headers and nvml.h, the stand-in driver and its scenarios are not built")
  return()
endif()

add_library(standin_nvml MODULE nvml.c machine.c ledger.c
  ${PROJECT_SOURCE_DIR}/common/clock.c ${PROJECT_SOURCE_DIR}/common/text.c ${PROJECT_SOURCE_DIR}/common/units.c)
target_link_libraries(standin_nvml PRIVATE Threads::Threads m)
set_target_properties(standin_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

# Link this in place of gb_product, and depend on standin_nvml.
add_library(gb_standin OBJECT devices.c driver.c errors.c kernels.c ledger.c machine.c memory.c owners.c streams.c)
target_compile_definitions(gb_standin PRIVATE STANDIN_NVML="$<TARGET_FILE:standin_nvml>")
target_link_libraries(gb_standin PUBLIC gb_bench)
target_link_options(gb_standin PUBLIC LINKER:--wrap=dlopen,--wrap=gb_cuda_driver_function)

add_executable(gpubench-standin ${PROJECT_SOURCE_DIR}/bench/main.c)
target_link_libraries(gpubench-standin PRIVATE gb_standin)
add_dependencies(gpubench-standin standin_nvml)
foreach(command doctor show compare plot report)
  target_link_options(gpubench-standin PRIVATE LINKER:-u,gb_${command}_command)
endforeach()

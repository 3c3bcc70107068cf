# Sets GB_HAVE_CUDA, and finds the toolkit if so.
include(CheckLanguage)
set(GB_HAVE_CUDA OFF)
if(GB_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE) # Look again: the toolkit's module may have been loaded since.
  endif()
  check_language(CUDA)
  find_program(nvcc NAMES $ENV{CUDACXX} nvcc NO_CACHE)
  if(nvcc AND NOT CMAKE_CUDA_COMPILER) # check_language keeps the reason to itself.
    message(WARNING "${nvcc} cannot build a test program, so this build will see no GPU. The usual cause is a "
      "host compiler that it does not support: name another, as in CUDAHOSTCXX=g++-12, and configure again.")
  endif()
endif()
if(NOT GB_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA compiler in use: this build will have CPU devices only")
  return()
endif()

set(GB_HAVE_CUDA ON)
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # nvcc knows its own architectures; CMake's list for "all-major" is only as new as CMake.
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "GPU architectures; OFF for every major one, plus PTX")
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # Each program names its runtime: the real one, or the stand-in.
enable_language(CUDA)
if(NOT CMAKE_CUDA_ARCHITECTURES)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-arch=all-major;-Wno-deprecated-gpu-targets>")
  # CUDA 12 would give Turing the code of Volta, which builds md's lists without tensor cores.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_75$<COMMA>code=sm_75>")
  endif()
endif()
find_package(CUDAToolkit 12 REQUIRED)
add_compile_definitions(GB_HAVE_CUDA)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})

find_path(GB_NVML_INCLUDE nvml.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/.deps/nvml ENV GB_NVML_INCLUDE ENV CPATH)
if(GB_NVML_INCLUDE)
  add_compile_definitions(GB_HAVE_NVML)
  include_directories(SYSTEM ${GB_NVML_INCLUDE})
else()
  message(STATUS "No nvml.h: this build will have no telemetry. scripts/quickstart.sh can fetch it")
endif()

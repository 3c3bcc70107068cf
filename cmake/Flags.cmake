if(GB_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${GB_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${GB_SANITIZE})
endif()

# Adds one of the product's static libraries, with the warnings that all source is held to.
function(gb_add_library name)
  add_library(${name} STATIC ${ARGN})
  gb_warn(${name})
endfunction()

function(gb_warn target)
  set(c_flags -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes -Wmissing-prototypes -Wvla)
  list(APPEND c_flags -Wno-format-zero-length) # An empty table cell is printed with an empty format.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    list(APPEND c_flags -Wno-format-truncation) # Messages are cut to their buffers on purpose.
  endif()
  set(cuda_flags -Xcompiler=-Wall -lineinfo)
  if(GB_WERROR)
    list(APPEND c_flags -Werror)
    list(APPEND cuda_flags -Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:${c_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endfunction()

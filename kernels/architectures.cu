#include "kernels/architectures.h"

const int gb_cuda_architectures[] = {__CUDA_ARCH_LIST__, 0};

#ifdef GB_NO_PTX
const bool gb_cuda_has_ptx = false;
#else
const bool gb_cuda_has_ptx = true;
#endif

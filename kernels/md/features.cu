/*
 * What the code that runs on this card can do. That depends on the architecture that it was compiled for,
 * which may be older than the card's.
 */
#include "kernels/md/tiles.h"

namespace
{

__global__ void compiled_like_the_rest()
{
}

/* A graph can hold an overlapping launch from CUDA 12.3 on. */
bool graphs_can_overlap()
{
    constexpr int first_version = 12030;
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    return CUDART_VERSION >= first_version && driver_version >= first_version;
}

} // namespace

int gb_md_choose_features(gb_md_tiles *tiles)
{
    cudaFuncAttributes code = {};
    const cudaError_t status = cudaFuncGetAttributes(&code, compiled_like_the_rest);
    tiles->tensor_filter = code.ptxVersion >= 75;
    /* A part's launches have events between them. */
    tiles->overlaps = code.ptxVersion >= 90 && graphs_can_overlap() && !gb_md_is_part(tiles->grid);
    return status;
}

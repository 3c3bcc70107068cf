/* Counter-based random numbers: element i of a seeded sequence is the same on host and device. */
#ifndef GB_COMMON_RANDOM_H
#define GB_COMMON_RANDOM_H

#include <stdint.h>

/* Marks a function in a header that both C and device code call. */
#ifdef __CUDACC__
#define GB_ANYWHERE static inline __host__ __device__
#else
#define GB_ANYWHERE static inline
#endif

/* A bijection in which every input bit reaches every output bit (the SplitMix64 constants). */
GB_ANYWHERE uint64_t gb_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

GB_ANYWHERE uint64_t gb_random_bits(uint64_t seed, uint64_t index)
{
    return gb_mix(gb_mix(seed) + (index + 1) * 0x9e3779b97f4a7c15ULL);
}

/* Uniform in [0, 1). */
GB_ANYWHERE double gb_random_unit(uint64_t seed, uint64_t index)
{
    return (double)(gb_random_bits(seed, index) >> 11) * 0x1p-53;
}

/* Uniform in [-1, 1). */
GB_ANYWHERE double gb_random_signed(uint64_t seed, uint64_t index)
{
    return 2 * gb_random_unit(seed, index) - 1;
}

#endif

/* The driver API, loaded at run time so that the program starts on a node without it. */
#ifndef GB_HARNESS_CUDA_DRIVER_H
#define GB_HARNESS_CUDA_DRIVER_H

/* By its exported name, version suffix included: "cuDeviceGetUuid_v2". NULL if the driver lacks it. */
void *gb_cuda_driver_function(const char *name);

#endif

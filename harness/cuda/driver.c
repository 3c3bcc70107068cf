#include "harness/cuda/driver.h"

#include <dlfcn.h>
#include <stddef.h>

void *gb_cuda_driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver ? dlsym(driver, name) : NULL;
}

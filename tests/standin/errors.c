/* The stand-in runtime's errors, and the rule that a handle is used only where it was made. */

#include "tests/standin/runtime.h"

cudaError_t standin_misuse(const char *call, const char *what)
{
    standin_note("misuse on card %d: %s was given %s", standin_here.card, call, what);
    return cudaErrorInvalidResourceHandle;
}

cudaError_t standin_enter(const char *call, const struct standin_place *place)
{
    if (standin_here.card < 0)
        return standin_misuse(call, "a thread that has chosen no device");
    if (place && place->card != standin_here.card)
        return standin_misuse(call, "a handle of another card");
    if (place && place->green != standin_here.green)
        return standin_misuse(call, "a handle of another context");
    return standin_sticky_error;
}

cudaError_t standin_enter_stream(const char *call, cudaStream_t stream)
{
    return stream ? standin_enter(call, &stream->place) : standin_misuse(call, "the default stream");
}

cudaError_t cudaGetLastError(void)
{
    return standin_sticky_error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    switch (error) {
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorDevicesUnavailable:
        return "the device is busy or unavailable";
    case cudaErrorIllegalAddress:
        return "an illegal memory access";
    case cudaErrorInvalidResourceHandle:
        return "a misuse, which the stand-in's journal names";
    default:
        return "an error of the stand-in";
    }
}

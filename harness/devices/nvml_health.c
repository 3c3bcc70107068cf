/* What NVML says of a card's faults and links. */
#include "harness/devices/nvml.h"

#ifdef GB_HAVE_NVML

#include <math.h>

#include "harness/devices/nvml_call.h"

/* The numbers of NVML's fields. A driver may know those that the build's nvml.h does not. */
enum {
    ALL_LINKS_FLIT_ERRORS = 38, /* these three are for cards before Hopper */
    ALL_LINKS_REPLAYS = 52,
    ALL_LINKS_RETRAINS = 59,
    LINK_COUNT = 91,
    LINK_REPLAYS = 161,
    LINK_RETRAINS = 162,
    LINK_CRC_ERRORS = 163,
    LINK_STATE = 165,
    NVLINK5_BAD_PACKETS = 208,
    NVLINK5_RETRAINS = 215,
    RECOVERY_ACTION = 230,
};

static double read_field(nvmlDevice_t board, unsigned field)
{
    double value;
    gb_nvml_read_fields(board, field, 1, &value);
    return value;
}

static double read_link_switch(nvmlDevice_t board, unsigned link)
{
    nvmlIntNvLinkDeviceType_t far_end = NVML_NVLINK_DEVICE_TYPE_UNKNOWN;
    if (NVML(nvmlDeviceGetNvLinkRemoteDeviceType, board, link, &far_end) != NVML_SUCCESS ||
        far_end == NVML_NVLINK_DEVICE_TYPE_UNKNOWN)
        return NAN;
    return far_end == NVML_NVLINK_DEVICE_TYPE_SWITCH;
}

static bool is_in_mig_mode(nvmlDevice_t board)
{
    unsigned now = 0, pending = 0;
    return NVML(nvmlDeviceGetMigMode, board, &now, &pending) == NVML_SUCCESS && now == NVML_DEVICE_MIG_ENABLE;
}

/* A link that sleeps to save power is up. One link that does not answer leaves the whole count unknown. */
static void read_links(nvmlDevice_t board, struct gb_card_state *state)
{
    double ports = read_field(board, LINK_COUNT), states[GB_NVML_MOST_SCOPES];
    if (!(ports <= GB_NVML_MOST_SCOPES))
        return;
    gb_nvml_read_fields(board, LINK_STATE, (int)ports, states);
    int up = 0, last_up = 0;
    for (int link = 0; link < (int)ports; link++) {
        nvmlEnableState_t active = NVML_FEATURE_DISABLED;
        if (isnan(states[link]) &&
            NVML(nvmlDeviceGetNvLinkState, board, (unsigned)link, &active) != NVML_SUCCESS)
            return;
        if (states[link] > 0 || active != NVML_FEATURE_DISABLED) {
            up++;
            last_up = link;
        }
    }
    if (up == 0 && is_in_mig_mode(board)) /* which turns the links of some models off */
        return;
    state->nvlink_ports = ports;
    state->nvlinks = up;
    if (up > 0)
        state->nvlink_switch = read_link_switch(board, (unsigned)last_up);
}

/* Only a completed registration has a status. The first version of the call has no word on health. */
static void read_fabric(nvmlDevice_t board, struct gb_card_state *state)
{
#ifdef nvmlGpuFabricInfo_v2
    nvmlGpuFabricInfoV_t fabric = {.version = nvmlGpuFabricInfo_v2};
    if (NVML(nvmlDeviceGetGpuFabricInfoV, board, &fabric) == NVML_SUCCESS) {
        state->fabric_state = fabric.state;
        if (fabric.state != GB_FABRIC_JOINED)
            return;
        state->fabric_error = fabric.status;
        unsigned degraded = NVML_GPU_FABRIC_HEALTH_GET(fabric.healthMask, _DEGRADED_BW);
        if (degraded != NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_NOT_SUPPORTED)
            state->fabric_degraded = degraded == NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE;
        return;
    }
#endif
#ifdef NVML_GPU_FABRIC_STATE_COMPLETED
    nvmlReturn_t (*read_first)(nvmlDevice_t, nvmlGpuFabricInfo_t *) =
        gb_nvml_function("nvmlDeviceGetGpuFabricInfo");
    nvmlGpuFabricInfo_t first = {0};
    if (read_first && read_first(board, &first) == NVML_SUCCESS) {
        state->fabric_state = first.state;
        state->fabric_error = first.state == GB_FABRIC_JOINED ? (double)first.status : NAN;
    }
#else
    (void)board, (void)state;
#endif
}

struct gb_card_state gb_nvml_read_state(const struct gb_nvml_card *card)
{
    struct gb_card_state state = gb_device_blank().nvml.state;
    state.recovery_action = read_field(card->board, RECOVERY_ACTION);
    read_links(card->board, &state);
    read_fabric(card->board, &state);
    return state;
}

/* The sum over the links that answer; NaN if none does. */
static double add_up_links(nvmlDevice_t board, unsigned field, int ports)
{
    double counts[GB_NVML_MOST_SCOPES], sum = NAN;
    gb_nvml_read_fields(board, field, ports, counts);
    for (int link = 0; link < ports; link++)
        if (!isnan(counts[link]))
            sum = fmax(sum, 0) + counts[link];
    return sum;
}

/* Each generation of NVLink has counters of its own. */
static void read_link_counters(nvmlDevice_t board, int ports, struct gb_nvml_health *health)
{
    health->nvlink_retrains = add_up_links(board, LINK_RETRAINS, ports);
    if (!isnan(health->nvlink_retrains)) {
        health->nvlink_errors =
            add_up_links(board, LINK_CRC_ERRORS, ports) + add_up_links(board, LINK_REPLAYS, ports);
        return;
    }
    health->nvlink_retrains = add_up_links(board, NVLINK5_RETRAINS, ports);
    if (!isnan(health->nvlink_retrains)) {
        health->nvlink_errors = add_up_links(board, NVLINK5_BAD_PACKETS, ports);
        return;
    }
    health->nvlink_retrains = read_field(board, ALL_LINKS_RETRAINS);
    health->nvlink_errors = read_field(board, ALL_LINKS_FLIT_ERRORS) + read_field(board, ALL_LINKS_REPLAYS);
}

struct gb_nvml_health gb_nvml_read_health(const struct gb_nvml_card *card)
{
    nvmlDevice_t board = card->board;
    unsigned replays = 0, clock_mhz = 0;
    struct gb_nvml_health health = {.state = gb_nvml_read_state(card),
                                    .ecc_uncorrected = gb_nvml_read_ecc_errors(
                                        board, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC),
                                    .nvlink_errors = NAN,
                                    .nvlink_retrains = NAN};
    health.pcie_replays =
        NVML(nvmlDeviceGetPcieReplayCounter, board, &replays) == NVML_SUCCESS ? (double)replays : NAN;
    bool has_clock = NVML(nvmlDeviceGetMaxClockInfo, board, NVML_CLOCK_SM, &clock_mhz) == NVML_SUCCESS;
    health.max_sm_clock_mhz = has_clock ? (double)clock_mhz : NAN;
    if (health.state.nvlinks > 0)
        read_link_counters(board, (int)health.state.nvlink_ports, &health);
    return health;
}

/* NVML takes no MIG instance here, so an instance hears of its whole card. */
void *gb_nvml_watch_xids(const struct gb_nvml_card *card)
{
    nvmlEventSet_t events = NULL;
    if (NVML(nvmlEventSetCreate, &events) != NVML_SUCCESS)
        return NULL;
    if (NVML(nvmlDeviceRegisterEvents, card->board, nvmlEventTypeXidCriticalError, events) == NVML_SUCCESS)
        return events;
    NVML(nvmlEventSetFree, events);
    return NULL;
}

int gb_nvml_next_xid(void *watch)
{
    nvmlEventData_t event = {0};
    nvmlReturn_t status = watch ? NVML(nvmlEventSetWait_v2, watch, &event, 0) : NVML_ERROR_NOT_SUPPORTED;
    if (status != NVML_SUCCESS)
        return status == NVML_ERROR_TIMEOUT ? 0 : -1;
    if (event.eventType != nvmlEventTypeXidCriticalError)
        return 0;
    return event.eventData > 0 && event.eventData < GB_UNKNOWN_XID ? (int)event.eventData : GB_UNKNOWN_XID;
}

#endif

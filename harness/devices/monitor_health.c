#include "harness/devices/monitor_health.h"

#include <math.h>
#include <string.h>

#include "common/text.h"

static void put(char *text, const char *key, double value)
{
    if (!isnan(value))
        gb_append(text, GB_HEALTH_SIZE, " ", "%s=%.0f", key, value);
}

/* A counter that fell was reset, or has wrapped, and how far it had come is unknown. */
static void put_growth(char *text, const char *key, double start, double now)
{
    put(text, key, now >= start ? now - start : NAN);
}

static void put_xids(const struct gb_health_log *log, bool hears_xids, char *text)
{
    char xids[GB_HEALTH_SIZE / 2] = "";
    for (int xid = 1; xid <= GB_UNKNOWN_XID; xid++)
        if (log->xids[xid] && strlen(xids) + sizeof "+999" <= sizeof xids)
            gb_append(xids, sizeof xids, "+", "%d", xid);
    if (*xids || hears_xids)
        gb_append(text, GB_HEALTH_SIZE, " ", "xids=%s", *xids ? xids : "none");
}

void gb_health_log_start(struct gb_health_log *log, const struct gb_nvml_health *now, double time_s)
{
    log->has_start = true;
    log->start = *now;
    log->start_s = time_s;
}

void gb_health_log_take(struct gb_health_log *log, const struct gb_nvml_health *now, double time_s,
                        bool hears_xids, char text[GB_HEALTH_SIZE])
{
    *text = '\0';
    put_xids(log, hears_xids, text);
    memset(log->xids, 0, sizeof log->xids);
    if (!now)
        return;
    if (log->has_start) {
        const struct gb_nvml_health *start = &log->start;
        gb_append(text, GB_HEALTH_SIZE, " ", "watched_s=%.3f", time_s - log->start_s);
        put_growth(text, "ecc_uncorrected", start->ecc_uncorrected, now->ecc_uncorrected);
        put_growth(text, "pcie_replays", start->pcie_replays, now->pcie_replays);
        put_growth(text, "nvlink_errors", start->nvlink_errors, now->nvlink_errors);
        put_growth(text, "nvlink_retrains", start->nvlink_retrains, now->nvlink_retrains);
        if (now->state.nvlinks < start->state.nvlinks)
            put(text, "nvlinks_lost", start->state.nvlinks - now->state.nvlinks);
    }
#define PUT_STATE(name) put(text, #name, now->state.name);
    GB_CARD_STATE(PUT_STATE)
    put(text, "max_sm_clock_mhz", now->max_sm_clock_mhz);
    gb_health_log_start(log, now, time_s);
}

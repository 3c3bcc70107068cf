#include "tests/gate/made_up.h"

#include <math.h>

#include "common/random.h"
#include "tests/support/rig.h"

struct gb_record made_up_row(void)
{
    struct gb_record row = gb_record_blank();
    row.run_id = "run-1";
    row.time_utc = "2026-01-31T12:00:00Z";
    row.host = "node1";
    row.version = "0.1.0";
    row.affinity = "near";
    row.experiment = "solo";
    row.scope = "tenant";
    row.sharing = "none";
    row.tenants = row.devices = 1;
    row.device = "gpu0";
    row.device_name = "Model A";
    row.device_uuid = "GPU-1";
    row.kernel = "bisect";
    row.params = "n=2048";
    row.status = "ok";
    row.throughput = 1000;
    row.unit = "eigenvalues/s";
    row.driver = "570.1";
    return row;
}

double next_normal(void)
{
    static uint64_t drawn;
    double radius = sqrt(-2 * log1p(-gb_random_unit(6, drawn++)));
    return radius * cos(2 * M_PI * gb_random_unit(6, drawn++));
}

void add_rounds(struct gb_records *records, struct gb_record row, int rounds, double noise)
{
    double throughput = row.throughput;
    for (int round = 1; round <= rounds; round++) {
        row.round = round;
        row.throughput = throughput * (1 + noise * next_normal());
        row.ci_low = 0.998 * row.throughput;
        row.ci_high = 1.002 * row.throughput;
        struct gb_error err;
        rig_assert_ok(gb_records_add(records, &row, &err), &err);
    }
}

#include "harness/trial/trial.h"

#include <math.h>

#include "common/text.h"

struct gb_outcome gb_outcome_blank(void)
{
    return (struct gb_outcome){.throughput = NAN,
                               .ci_low = NAN,
                               .ci_high = NAN,
                               .iterations = NAN,
                               .window_s = NAN,
                               .time_median_s = NAN,
                               .time_p99_s = NAN,
                               .limit = NAN,
                               .max_error = NAN,
                               .metric = NAN,
                               .sms = NAN,
                               .place.numa_node = -1,
                               .conditions = gb_monitor_conditions(NULL, NULL)};
}

void gb_outcome_warn(struct gb_outcome *outcome, const char *warning)
{
    if (*warning)
        gb_append(outcome->warnings, sizeof outcome->warnings, "; ", "%s", warning);
}

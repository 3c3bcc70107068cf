#include "results/record_kind.h"

#include <string.h>

bool gb_is_ok(const struct gb_record *row)
{
    return strcmp(row->status, "ok") == 0;
}

bool gb_is_measured(const struct gb_record *row)
{
    return row->throughput > 0 && gb_is_ok(row);
}

bool gb_is_tenant(const struct gb_record *row)
{
    return strcmp(row->scope, "device") != 0 && !gb_is_total(row);
}

bool gb_is_total(const struct gb_record *row)
{
    return strcmp(row->scope, "total") == 0;
}

bool gb_is_scaling(const struct gb_record *row)
{
    return strcmp(row->experiment, "weak") == 0 || strcmp(row->experiment, "strong") == 0;
}

bool gb_is_cpu(const struct gb_record *row)
{
    return strncmp(row->device, "cpu", 3) == 0;
}

/* What kind of row a record is. Its words are in lower case, as runs write them and the reader leaves them.
 */
#ifndef GB_RESULTS_RECORD_KIND_H
#define GB_RESULTS_RECORD_KIND_H

#include <stdbool.h>

#include "results/record.h"

bool gb_is_ok(const struct gb_record *row);
bool gb_is_measured(const struct gb_record *row); /* ok, with a throughput */
bool gb_is_tenant(const struct gb_record *row);   /* not a sum of other rows */
bool gb_is_total(const struct gb_record *row);    /* the sum over devices */
bool gb_is_scaling(const struct gb_record *row);  /* of weak or strong scaling */
bool gb_is_cpu(const struct gb_record *row);

#endif

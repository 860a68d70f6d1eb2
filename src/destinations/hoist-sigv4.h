/* AWS Signature Version 4 for S3, with an unsigned payload. */
#pragma once

#include "destinations/hoist-aws.h"
#include "transport/hoist-transport.h"

/* Signs all headers of @request and adds its own, again if need be. Its URL must be canonical: all
 * but unreserved characters escaped, and a query of sorted "name=value" pairs. @now is Unix
 * seconds. */
void hoist_sigv4_sign (const HoistAwsKeys *keys,
                       const char *region,
                       const HoistRequest *request,
                       gint64 now);

/* A bucket on AWS or on a server that speaks S3. */
#pragma once

#include "destinations/hoist-destination.h"

#define HOIST_TYPE_S3 (hoist_s3_get_type ())
G_DECLARE_FINAL_TYPE (HoistS3, hoist_s3, HOIST, S3, HoistDestination)

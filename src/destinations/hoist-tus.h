/* A tus 1.0 endpoint. It has no folders and no names of its own: paths travel as metadata. */
#pragma once

#include "destinations/hoist-destination.h"

#define HOIST_TYPE_TUS (hoist_tus_get_type ())
G_DECLARE_FINAL_TYPE (HoistTus, hoist_tus, HOIST, TUS, HoistDestination)

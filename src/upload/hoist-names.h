/* The names under which an entry may be stored. */
#pragma once

#include "upload/hoist-place.h"

/* Tries to store the entry as @target, whose name is claimed in the open @place. */
typedef gboolean (*HoistNameFunc) (HoistWork *work,
                                   HoistPlace *place,
                                   const HoistTarget *target,
                                   gpointer user_data,
                                   GError **error);

/* Calls @func with the entry's own name. If that ends in HOIST_ERROR_EXISTS, it skips the entry or
 * goes on to “name (2)”, as the user chose. Blocks. */
gboolean hoist_try_names (HoistWork *work, HoistNameFunc func, gpointer user_data, GError **error);

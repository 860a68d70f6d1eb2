/* The destination that needs no account: a server inside this process, which stores into a folder.
 */
#pragma once

#include "destinations/hoist-api.h"

#define HOIST_TYPE_TRY_OUT (hoist_try_out_get_type ())
G_DECLARE_FINAL_TYPE (HoistTryOut, hoist_try_out, HOIST, TRY_OUT, HoistApi)

/* The absolute path of that folder: $HOIST_TRY_OUT_FOLDER, else "Hoist Try-Out" in the home folder
 * or, in a Flatpak, in the application's data folder. It exists once the destination is open. */
char *hoist_try_out_get_folder (void);

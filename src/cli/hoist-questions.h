/* What a person at a terminal can do about a destination that needs them. */
#pragma once

#include "upload/hoist-uploader.h"

/* Asks for what @config signs in with. FALSE if nothing was given. */
gboolean hoist_ask_credentials (HoistConfig *config, gboolean ask_for_user);
/* Asks the question that goes with @error, if there is one. TRUE if @config has changed. */
gboolean hoist_ask_to_mend (HoistConfig *config, const GError *error);
/* Says how a script gives the same answer. */
void hoist_print_remedy (const HoistConfig *config, const GError *error);

/* The preferences, and what they mean to the uploader. The keys are described in data/. */
#pragma once

#include "upload/hoist-uploader.h"

/* Shared, and never freed. */
GSettings *hoist_settings_get (void);

/* For one drop. Clear it with hoist_options_clear(). */
HoistOptions hoist_settings_get_options (void);

/* Gives @uploader the speed limit and the metered rule now, and those and the options on each
 * change. A held destination goes on when its settings are edited. */
void hoist_settings_follow (HoistUploader *uploader);

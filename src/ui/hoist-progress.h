/* Overall progress with Pause and Cancel or, once nothing is active, the outcome. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

#define HOIST_TYPE_PROGRESS (hoist_progress_get_type ())
G_DECLARE_FINAL_TYPE (HoistProgress, hoist_progress, HOIST, PROGRESS, AdwBin)

void hoist_progress_set_uploader (HoistProgress *self, HoistUploader *uploader);
void hoist_progress_update (HoistProgress *self);

/* Says why nothing is moving, with the button that mends it. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

#define HOIST_TYPE_BANNER (hoist_banner_get_type ())
G_DECLARE_FINAL_TYPE (HoistBanner, hoist_banner, HOIST, BANNER, AdwBin)

void hoist_banner_set_uploader (HoistBanner *self, HoistUploader *uploader);
void hoist_banner_update (HoistBanner *self);

/* Keeps the program alive and the computer awake while there is work, and tells the user what
 * happens out of their sight. */
#pragma once

#include "ui/hoist-window.h"

#define HOIST_TYPE_BACKGROUND (hoist_background_get_type ())
G_DECLARE_FINAL_TYPE (HoistBackground, hoist_background, HOIST, BACKGROUND, GObject)

HoistBackground *hoist_background_new (GtkApplication *application, HoistUploader *uploader);
/* From now on, closing @window during an upload only hides it. */
void hoist_background_set_window (HoistBackground *self, HoistWindow *window);
/* It follows the uploader's signals; call this after adding work, as they come a moment later. */
void hoist_background_update (HoistBackground *self);

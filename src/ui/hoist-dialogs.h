/* The windows that open over the main one. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

void hoist_show_import (GtkWindow *parent);
void hoist_show_preferences (GtkWindow *parent);
void hoist_show_about (GtkWindow *parent);

/* The label, with a mnemonic, of the button that mends @hold. */
const char *hoist_mend_get_label (const HoistHold *hold);
/* Lifts the uploader's present hold. Where that takes an answer, it asks, and saves it. */
void hoist_mend_hold (GtkWindow *parent, HoistUploader *uploader);

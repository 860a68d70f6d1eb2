/* The main window's questions. Headings and bodies are plain text. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

/* Calls @confirmed with @object if the user takes the destructive choice named by @verb. */
void hoist_ask_to_confirm (GtkWindow *parent,
                           const char *heading,
                           const char *body,
                           const char *verb,
                           GCallback confirmed,
                           gpointer object);
/* Replace, Keep Both or Skip, for every conflict at once. */
void hoist_ask_about_conflicts (GtkWindow *parent, HoistUploader *uploader);
/* Shows all that is known of a failed item, and offers to copy it. */
void hoist_show_failure (GtkWindow *parent, HoistItem *item);

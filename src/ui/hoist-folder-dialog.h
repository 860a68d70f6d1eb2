/* Browses the folders of a server, to choose one or to make a new one.
 *
 * Signals: "chosen" (const HoistConfig *), with the folder changed. */
#pragma once

#include "destinations/hoist-config.h"
#include "ui/hoist-dialog.h"

#define HOIST_TYPE_FOLDER_DIALOG (hoist_folder_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HoistFolderDialog, hoist_folder_dialog, HOIST, FOLDER_DIALOG, HoistDialog)

HoistFolderDialog *hoist_folder_dialog_new (GtkWindow *parent, const HoistConfig *config);

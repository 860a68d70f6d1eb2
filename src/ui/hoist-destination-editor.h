/* Adds, edits or removes a destination. New or changed answers are saved only once they connect. */
#pragma once

#include "ui/hoist-dialog.h"
#include "upload/hoist-uploader.h"

#define HOIST_TYPE_DESTINATION_EDITOR (hoist_destination_editor_get_type ())
G_DECLARE_FINAL_TYPE (
  HoistDestinationEditor, hoist_destination_editor, HOIST, DESTINATION_EDITOR, HoistDialog)

/* Without @config it starts at the list of providers. One without an id is a draft to add. */
HoistDestinationEditor *hoist_destination_editor_show (GtkWindow *parent,
                                                       const HoistConfig *config);
/* Narrows it to the connection, and shows what is wrong with that. With @uploader, which
 * outlives it, the answers go there and are not saved. */
void hoist_destination_editor_mend (HoistDestinationEditor *self,
                                    const GError *error,
                                    HoistUploader *uploader);

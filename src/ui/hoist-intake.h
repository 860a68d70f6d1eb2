/* The window's ways in: drops, the clipboard and the file chooser. */
#pragma once

#include "ui/hoist-window.h"

/* Makes all of @window take drops, and shows @hint while files are held over it. */
void hoist_intake_accept_drops (HoistWindow *window, GtkWidget *hint);
void hoist_intake_paste (HoistWindow *window);
/* @action is GTK_FILE_CHOOSER_ACTION_OPEN or GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER. */
void hoist_intake_choose (HoistWindow *window, GtkFileChooserAction action);

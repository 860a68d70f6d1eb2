/* Shows local files in the desktop's file manager. */
#pragma once

#include <gtk/gtk.h>

/* Opens the folder that holds @path, with it selected where the file manager can do that. */
void hoist_file_manager_reveal (const char *path);
/* Creates the folder if it is missing. */
void hoist_file_manager_open (const char *folder);

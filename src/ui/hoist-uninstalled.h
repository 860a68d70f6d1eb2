/* Lets the program find its schema and translations when it runs from the build folder. */
#pragma once

#include <glib.h>

/* The path of @name ("po") in the build folder, or NULL if the program is installed. */
char *hoist_uninstalled_find (const char *name);

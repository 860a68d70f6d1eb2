/* Talks to the person at the terminal. Whatever is printed here has its control characters
 * escaped, since names and messages come from files and servers. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdio.h>

/* One line. It pushes the status line aside. */
void hoist_print (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* One line on standard output. Takes @object. */
void hoist_print_json (JsonObject *object);
/* Rewrites the last line of standard error, cut to the terminal's width. NULL wipes it. */
void hoist_show_status (const char *text);
guint hoist_terminal_get_width (void);

/* From now on the first SIGINT or SIGTERM only wakes the main context and sets this flag. */
void hoist_catch_interrupts (void);
gboolean hoist_is_interrupted (void);

gboolean hoist_can_ask (void);
/* These run the main context while they wait. NULL or FALSE at the end of input or an interrupt. */
char *hoist_ask (const char *question, gboolean hidden);
gboolean hoist_confirm (const char *question);

/* The errors that several destinations report. */
#pragma once

#include <glib/gi18n.h>

#include "transport/hoist-transport.h"

/* Gives @error another meaning, and keeps its detail. */
void hoist_reword (GError *error, HoistErrorCode code, const char *message);

/* Sets HOIST_ERROR_SETUP, for settings that cannot be used, and returns NULL. */
gpointer hoist_refuse (GError **error, const char *message);

/* These return FALSE. */
gboolean hoist_fail_parts_gone (GError **error);
/* The server has stored something else. */
gboolean hoist_fail_mismatch (const HoistReply *reply, GError **error);
/* The server has noticed damage, and stored nothing. */
gboolean hoist_fail_damaged (const HoistReply *reply, GError **error);

/* HOIST_ERROR_BAD_NAME for a name with a control character, which XML cannot carry back. */
gboolean hoist_check_printable (const char *name, GError **error);

/* The questions of one preset, as rows to fill in.
 *
 * Signals: "changed". Enter in the last row activates "editor.submit". */
#pragma once

#include <adwaita.h>

#include "destinations/hoist-preset.h"

#define HOIST_TYPE_CONNECTION_FORM (hoist_connection_form_get_type ())
G_DECLARE_FINAL_TYPE (HoistConnectionForm, hoist_connection_form, HOIST, CONNECTION_FORM, GtkBox)

/* Starts afresh, with the answers that lead to @config, if there is one. */
void hoist_connection_form_reset (HoistConnectionForm *self,
                                  const HoistPreset *preset,
                                  const HoistConfig *config);
void hoist_connection_form_set_credentials (HoistConnectionForm *self, const HoistConfig *config);
gboolean hoist_connection_form_has_credentials (HoistConnectionForm *self);
/* FALSE if it has told the user that there is none. */
gboolean hoist_connection_form_promises_keyring (HoistConnectionForm *self);

/* As hoist_preset_build(), and points at the answer that is wrong. */
HoistConfig *hoist_connection_form_build (HoistConnectionForm *self,
                                          const HoistConfig *base,
                                          gboolean needs_credentials,
                                          GError **error);
/* Marks and focuses the row, if the preset has it. */
void hoist_connection_form_point_at (HoistConnectionForm *self, HoistField field);

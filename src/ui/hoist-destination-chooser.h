/* A button that shows the current destination of hoist_destinations_get_default(), with a popover
 * to switch, add, edit, remove and import. It ellipsizes, and suits a header bar or a page. */
#pragma once

#include <adwaita.h>

#define HOIST_TYPE_DESTINATION_CHOOSER (hoist_destination_chooser_get_type ())
G_DECLARE_FINAL_TYPE (
  HoistDestinationChooser, hoist_destination_chooser, HOIST, DESTINATION_CHOOSER, AdwBin)

void hoist_destination_chooser_popup (HoistDestinationChooser *self);

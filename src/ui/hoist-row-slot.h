/* Holds a row's place in a list, and borrows a HoistRow only once it comes into view.
 *
 * GtkListView keeps 200 rows alive and makes them anew as items come and go, which at the head of
 * a busy queue is ten times a second. An empty slot costs a small part of what a row does. */
#pragma once

#include "ui/hoist-row.h"

#define HOIST_TYPE_ROW_SLOT (hoist_row_slot_get_type ())
G_DECLARE_FINAL_TYPE (HoistRowSlot, hoist_row_slot, HOIST, ROW_SLOT, GtkWidget)

/* Makes the slots of one list, and keeps their spare rows. */
GtkListItemFactory *hoist_row_slot_factory_new (HoistJobState queue);

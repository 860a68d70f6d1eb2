/* One of the four queues: its list, the buttons for all of its rows, and its tab. */
#pragma once

#include <adwaita.h>

#include "upload/hoist-uploader.h"

#define HOIST_TYPE_QUEUE_PAGE (hoist_queue_page_get_type ())
G_DECLARE_FINAL_TYPE (HoistQueuePage, hoist_queue_page, HOIST, QUEUE_PAGE, AdwBin)

HoistQueuePage *hoist_queue_page_new (HoistUploader *uploader, HoistJobState queue);
/* The target of "win.queue" that shows it. */
const char *hoist_queue_page_get_id (HoistQueuePage *self);
/* A button with its title and count, for the caller to place. */
GtkWidget *hoist_queue_page_get_tab (HoistQueuePage *self);
GListModel *hoist_queue_page_get_items (HoistQueuePage *self);
void hoist_queue_page_update (HoistQueuePage *self, const HoistTotals *totals, gboolean searching);

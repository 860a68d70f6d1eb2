/* Walks local folders on a thread, and hands their entries on in batches as it goes. */
#pragma once

#include "upload/hoist-history.h"

typedef struct
{
  HoistEntry *folder;
  GError *error;
} HoistUnread;

typedef struct
{
  GArray *arrivals;   /* HoistArrival, each after its folder */
  GPtrArray *scanned; /* the folders that are now complete */
  GArray *unread;     /* HoistUnread: those that it could not finish */
} HoistScanBatch;

typedef void (*HoistScanFunc) (const HoistScanBatch *batch, gpointer user_data);

/* Adds what is not yet known of @folders and all below them to their drop and to the journal.
 * Blocks, and calls @deliver on the same thread. */
void hoist_scan (HoistJournal *journal,
                 GPtrArray *folders,
                 GCancellable *cancellable,
                 HoistScanFunc deliver,
                 gpointer user_data);

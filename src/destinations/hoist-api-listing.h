/* Gathers a folder's entries from the JSON pages of a profile's listing. No I/O. */
#pragma once

#include "destinations/hoist-destination.h"
#include "destinations/hoist-profile.h"

typedef struct
{
  const HoistCall *call;
  GPtrArray *entries; /* HoistRemote, one for each name */
  GHashTable *names;
  guint pages;
  guint barren_pages; /* in a row, without a new name */
  guint64 offset;
  char *cursor;
  gboolean promises_more; /* the last page has said that there is another */
  gboolean is_complete;
} HoistApiListing;

HoistApiListing *hoist_api_listing_new (const HoistCall *call);
void hoist_api_listing_free (HoistApiListing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistApiListing, hoist_api_listing_free)

/* A page that does not fit the profile is an error, never an empty folder. @link_header
 * may be NULL. */
gboolean hoist_api_listing_add_page (HoistApiListing *self,
                                     JsonNode *page,
                                     const char *link_header,
                                     GError **error);

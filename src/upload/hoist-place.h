/* A folder on the server, and what is known of it. Jobs share it, so that one listing answers for
 * all of its names. Any thread may call it; calls that take a HoistWork block. */
#pragma once

#include "upload/hoist-work.h"

/* Some servers overwrite whatever has appeared under a name, so its being free is soon forgotten.
 */
#define HOIST_VACANCY_LIFETIME_US (2 * G_TIME_SPAN_SECOND)

HoistPlace *hoist_place_get (HoistSite *site, const char *path);
/* Where the entries of @folder go. */
HoistPlace *hoist_place_of (HoistSite *site, const HoistEntry *folder);
void hoist_place_free (HoistPlace *self);

/* Of its records in the journal. */
gint64 hoist_place_get_key (HoistPlace *self);
/* The id is there once it has been opened. */
HoistFolder hoist_place_get_folder (HoistPlace *self);

/* Makes sure that it exists and is listed. */
gboolean hoist_place_open (HoistPlace *self, HoistWork *work, GError **error);
/* The same before a file is written under @name. If that is free, it needs a younger listing where
 * others may write too. */
gboolean hoist_place_freshen (HoistPlace *self, HoistWork *work, const char *name, GError **error);
/* The same for a folder job, which learns from the folder above whether this one is new. An @empty
 * one is created even where files imply their folders. HOIST_ERROR_EXISTS means that a file has
 * its name. */
gboolean hoist_place_make (
  HoistPlace *self, HoistWork *work, gboolean empty, gboolean *made, GError **error);
/* Lists it ahead of its job, if it is there, and never creates it. */
gboolean hoist_place_glimpse (HoistPlace *self, HoistWork *work, GError **error);
/* Whether this run has made it, so that nobody else has had reason to write there. */
gboolean hoist_place_is_ours (HoistPlace *self);
/* When this upload made the folder or one above it, as far as that is safe on disk; else 0. */
gint64 hoist_place_get_founding (HoistPlace *self, HoistWork *work);
/* The next job finds out again whether it exists. */
void hoist_place_close (HoistPlace *self);
/* Drops the listing to save memory, unless a job is at work in it. */
void hoist_place_forget (HoistPlace *self);

/* Gives one job at a time a name, and all that some server might take for the same one. */
gboolean hoist_place_claim (HoistPlace *self, HoistWork *work, const char *name, GError **error);
void hoist_place_release (HoistPlace *self, const char *name);
/* The listing no longer answers for @name. Releasing it does this too. */
void hoist_place_doubt (HoistPlace *self, const char *name);
/* Whether a job has had a name that is spelled otherwise, but may be the same to the server. */
gboolean hoist_place_has_twin (HoistPlace *self, const char *name);
/* Sets @remote to what the open place holds under @name, or to NULL. */
gboolean hoist_place_look (
  HoistPlace *self, HoistWork *work, const char *name, HoistRemote **remote, GError **error);

/* These two always ask the server. The table holds HoistRemote by name. */
GHashTable *hoist_place_list (HoistPlace *self, HoistWork *work, GError **error);
gboolean hoist_place_stat (HoistPlace *self,
                           HoistWork *work,
                           const char *name,
                           const char *known_id,
                           HoistRemote **remote,
                           GError **error);

/* All the work for one destination, on a scheduler of its own, so that one that is down holds up no
 * other. Every call belongs to the main context. */
#pragma once

#include "upload/hoist-gate.h"
#include "upload/hoist-ledger.h"

/* Signals: "changed" for its entries, activity or hold; "notice" as for the uploader. */
#define HOIST_TYPE_CHANNEL (hoist_channel_get_type ())
G_DECLARE_FINAL_TYPE (HoistChannel, hoist_channel, HOIST, CHANNEL, GObject)

HoistChannel *hoist_channel_new (const HoistConfig *config,
                                 HoistJournal *journal,
                                 HoistLedger *ledger,
                                 gboolean dry_run);
/* The channel that @scheduler belongs to, or NULL. */
HoistChannel *hoist_channel_of (HoistScheduler *scheduler);
HoistScheduler *hoist_channel_get_scheduler (HoistChannel *self);
HoistGate *hoist_channel_get_gate (HoistChannel *self);

/* Takes @drop: a new one, or one with an id whose entries are in the journal. */
void hoist_channel_add_drop (HoistChannel *self, HoistDrop *drop, gboolean retry_failed);
void hoist_channel_set_options (HoistChannel *self, const HoistOptions *options);
void hoist_channel_set_paused (HoistChannel *self, gboolean paused);
/* @config may be NULL. */
void hoist_channel_mend (HoistChannel *self, const HoistConfig *config);

void hoist_channel_retry (HoistChannel *self, HoistEntry *entry, HoistConflictChoice choice);
void hoist_channel_retry_all (HoistChannel *self);
void hoist_channel_resolve_all (HoistChannel *self, HoistConflictChoice choice);
void hoist_channel_cancel_all (HoistChannel *self);
void hoist_channel_clear (HoistChannel *self, HoistJobState state);
/* Interrupts everything for good. It stays active until its threads are out. */
void hoist_channel_close (HoistChannel *self);

/* Ten times a second while it moves. Returns the bytes that it has ever sent. */
goffset hoist_channel_tick (HoistChannel *self);
/* It has uploads under way, paused or held. */
gboolean hoist_channel_is_running (HoistChannel *self);
/* The same, or a thread or a slice of work is still out. */
gboolean hoist_channel_is_active (HoistChannel *self);
gboolean hoist_channel_is_moving (HoistChannel *self);
gboolean hoist_channel_is_scanning (HoistChannel *self);
gboolean hoist_channel_get_hold (HoistChannel *self, HoistHold *hold);

/* Says how many requests a destination may have just now, which is none while it is unconnected,
 * out of reach or in need of the user. Every call belongs to the main context. */
#pragma once

#include "upload/hoist-link.h"
#include "upload/hoist-uploader.h"

/* Signal "changed": it has opened, closed or begun to connect. */
#define HOIST_TYPE_GATE (hoist_gate_get_type ())
G_DECLARE_FINAL_TYPE (HoistGate, hoist_gate, HOIST, GATE, GObject)

HoistGate *hoist_gate_new (const HoistConfig *config, HoistJournal *journal, gboolean dry_run);
const HoistConfig *hoist_gate_get_config (HoistGate *self);
/* If they differ in more than name and folder, the next connection uses these settings. */
void hoist_gate_set_config (HoistGate *self, const HoistConfig *config);

/* Connects, unless it is connected or held. */
void hoist_gate_open (HoistGate *self);
/* Lifts the hold and tries again now, on a new connection if it was the user's to mend. */
void hoist_gate_mend (HoistGate *self);
/* Lifts the hold and stops connecting, because nothing waits any more. */
void hoist_gate_rest (HoistGate *self);
gboolean hoist_gate_is_connecting (HoistGate *self);
gboolean hoist_gate_is_open (HoistGate *self);
/* May be NULL. */
HoistLink *hoist_gate_get_link (HoistGate *self);
gboolean hoist_gate_get_hold (HoistGate *self, HoistHold *hold);

/* @parallel is the user's setting; the rest is as for hoist_tuner_get_limit(). */
guint hoist_gate_get_limit (HoistGate *self, guint parallel, guint busy, goffset total_sent);

void hoist_gate_note_success (HoistGate *self);
/* Whether the destination has worked since it was last held. */
gboolean hoist_gate_is_healthy (HoistGate *self);
/* Holds the destination for an @error that concerns all of it and came over @link. Returns the
 * milliseconds until the next try. */
guint hoist_gate_note_trouble (HoistGate *self, HoistLink *link, const GError *error);

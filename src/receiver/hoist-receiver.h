/* A small HTTP API on loopback that stores into one folder. It runs on a thread of its own. */
#pragma once

#include <gio/gio.h>

typedef struct _HoistReceiver HoistReceiver;

/* Creates @folder if need be. With @rehearse it is slow, and refuses a few files once. */
HoistReceiver *hoist_receiver_start (const char *folder, gboolean rehearse, GError **error);
/* Drops unfinished uploads, and frees it. */
void hoist_receiver_stop (HoistReceiver *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HoistReceiver, hoist_receiver_stop)

/* The API profile that describes it, and the value of its {secret}. */
GBytes *hoist_receiver_get_profile (HoistReceiver *self);
const char *hoist_receiver_get_token (HoistReceiver *self);

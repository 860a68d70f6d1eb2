/* One local file on its way to one remote name. Calls block. */
#pragma once

#include "upload/hoist-place.h"

#define HOIST_NS_PER_SECOND G_GINT64_CONSTANT (1000000000)
/* These bits of an identity depend on the path alone. */
#define HOIST_IDENTITY_PATH_BITS 0xffff

typedef struct
{
  HoistWork *work;
  HoistPlace *place;
  HoistTarget target;
  gint64 identity;     /* a hash of the local file's path, size and times */
  HoistSource *source; /* NULL until its bytes are needed */
} HoistTransfer;

gboolean hoist_transfer_open_source (HoistTransfer *self, GError **error);
void hoist_transfer_set_changing (GError **error);
HoistRecord *hoist_transfer_get_record (HoistTransfer *self, HoistSlot slot);
/* Saves @record under this name, for this entry and this state of the file. */
void hoist_transfer_save_record (HoistTransfer *self, HoistRecord record, HoistUrgency urgency);

typedef enum
{
  HOIST_MATCH_NONE,
  HOIST_MATCH_SAME,   /* the work's result names the proof */
  HOIST_MATCH_BROKEN, /* it is what an attempt of ours has left */
} HoistMatch;

/* What the file @remote is to the local one. */
gboolean hoist_transfer_match (HoistTransfer *self,
                               const HoistRemote *remote,
                               const HoistRecord *record,
                               HoistMatch *match,
                               GError **error);

/* Goes on from the parts that an earlier attempt has stored. */
gboolean hoist_transfer_send_parts (HoistTransfer *self, HoistReceipt *receipt, GError **error);
/* Makes later requests smaller, if the @error of one of @size calls for that and parts allow it. */
gboolean hoist_transfer_shrink (HoistTransfer *self, goffset size, const GError *error);

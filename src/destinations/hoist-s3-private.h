/* Shared by the files of HoistS3: hoist-s3.c looks at the bucket, hoist-s3-put.c stores whole
 * objects, hoist-s3-parts.c stores them in parts, and hoist-s3-request.c signs and sends for all.
 */
#pragma once

#include "destinations/hoist-aws.h"
#include "destinations/hoist-s3-reply.h"
#include "destinations/hoist-s3.h"

/* What the server makes of "If-None-Match: *". */
typedef enum
{
  HOIST_S3_CONDITION_UNTESTED,
  HOIST_S3_CONDITION_HONOURED,
  HOIST_S3_CONDITION_USELESS, /* ignored, or refused as not implemented */
} HoistS3Condition;

struct _HoistS3
{
  HoistDestination parent_instance;

  HoistConfig *config;
  char *url;                /* of the bucket */
  gboolean settled;         /* after the first request; from then on, the URL stays */
  gboolean needs_condition; /* nothing else keeps a taken name from being replaced */
  int condition;            /* a HoistS3Condition; atomic */

  GMutex lock; /* for all that follows */
  HoistAwsKeys keys;
  char *region;
  gint64 skew;
  guint corrections;
};

/* The URL of the bucket in @region, without a last slash. */
char *hoist_s3_locate (const HoistConfig *config, const char *region);
/* Finds the keys, and opens the transport. The first request must go alone, because on AWS it may
 * move the bucket to another host. */
gboolean hoist_s3_prepare (HoistS3 *self, const HoistConfig *config, GError **error);
/* What follows the bucket's URL for @target, or for the bucket itself if that is NULL. The query is
 * made of the names and values that follow, sorted by name; one with a NULL value is left out. */
char *hoist_s3_build_url (const HoistTarget *target, ...) G_GNUC_NULL_TERMINATED;
/* @request has such a URL. Returns only a reply that means success. @status (optional) is that of
 * any reply, else 0. */
HoistReply *hoist_s3_send (
  HoistS3 *self, HoistRequest request, guint *status, GCancellable *cancellable, GError **error);

void hoist_s3_init_put (HoistDestinationClass *klass);
void hoist_s3_init_parts (HoistDestinationClass *klass);

/* The type and modification time of a new object. */
SoupMessageHeaders *hoist_s3_describe (const HoistTarget *target);
/* Fails with HOIST_ERROR_MAY_REPLACE if storing @target could replace an object unseen. */
gboolean hoist_s3_check_guard (HoistS3 *self,
                               const HoistTarget *target,
                               GCancellable *cancellable,
                               GError **error);
/* Sends the request, with headers, that makes @target appear. */
HoistReply *hoist_s3_send_guarded (HoistS3 *self,
                                   const HoistTarget *target,
                                   HoistRequest request,
                                   GCancellable *cancellable,
                                   GError **error);

/* Adds Content-MD5 to @headers, and returns the digest in hex. */
char *hoist_s3_add_md5 (SoupMessageHeaders *headers,
                        HoistBody *body,
                        GCancellable *cancellable,
                        GError **error);
/* Fills @receipt from the reply to a body with that digest. */
gboolean hoist_s3_read_receipt (const HoistReply *reply,
                                const char *md5,
                                HoistReceipt *receipt,
                                GError **error);

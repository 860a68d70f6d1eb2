/* Shared by the three files of HoistS3: hoist-s3.c looks at the bucket, hoist-s3-put.c stores
 * whole objects, and hoist-s3-parts.c stores them in parts. */
#pragma once

#include "destinations/hoist-s3-bucket.h"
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

  HoistS3Bucket *bucket;
  gboolean needs_condition; /* nothing else keeps a taken name from being replaced */
  int condition;            /* a HoistS3Condition; atomic */
};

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

/* Sends signed requests to one bucket. A refusal that teaches the right region or time, or after
 * which there are newer keys to be read, is answered by signing once more. */
#pragma once

#include "destinations/hoist-destination.h"

typedef struct _HoistS3Bucket HoistS3Bucket;

/* Opens the transport of @owner, which outlives it. The first request must go alone, because on
 * AWS it may move the bucket to another host. */
HoistS3Bucket *
hoist_s3_bucket_new (HoistDestination *owner, const HoistConfig *config, GError **error);
void hoist_s3_bucket_free (HoistS3Bucket *self);

/* The URL of @target (NULL for the bucket itself) below that of the bucket. Its query is made of
 * the names and values that follow, sorted by name. One with a NULL value is left out. */
char *hoist_s3_build_url (const HoistTarget *target, ...) G_GNUC_NULL_TERMINATED;
/* The whole of such a URL. */
char *hoist_s3_bucket_resolve (HoistS3Bucket *self, const char *url);

/* @request has such a URL. Returns only a reply that means success. @status (optional) is that of
 * any reply, else 0. */
HoistReply *hoist_s3_bucket_send (HoistS3Bucket *self,
                                  HoistRequest request,
                                  guint *status,
                                  GCancellable *cancellable,
                                  GError **error);

/* The URL of the bucket in @region, without a last slash. */
char *hoist_s3_locate (const HoistConfig *config, const char *region);

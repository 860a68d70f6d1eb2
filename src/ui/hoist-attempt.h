/* The blocking steps of setting up a destination, each in the shape of a HoistWork's run(). */
#pragma once

#include "destinations/hoist-nextcloud-login.h"

typedef struct
{
  HoistConfig *config;
  HoistNextcloudLogin *login;
  char *free_name; /* the config's name, changed so that no saved destination has it */
} HoistAttempt;

/* Takes @config, which may be NULL. */
HoistAttempt *hoist_attempt_new (HoistConfig *config);
void hoist_attempt_free (gpointer attempt);

/* The connection test. Sets free_name. */
void hoist_attempt_connect (gpointer attempt, GCancellable *cancellable, GError **error);
/* Sets login. */
void hoist_attempt_begin_login (gpointer attempt, GCancellable *cancellable, GError **error);
/* From login, sets a config with the credentials. */
void hoist_attempt_await_login (gpointer attempt, GCancellable *cancellable, GError **error);

#include "ui/hoist-attempt.h"

#include "destinations/hoist-destination.h"
#include "destinations/hoist-saved.h"

HoistAttempt *
hoist_attempt_new (HoistConfig *config)
{
  HoistAttempt *self = g_new0 (HoistAttempt, 1);

  self->config = config;
  return self;
}

void
hoist_attempt_free (gpointer attempt)
{
  g_autofree HoistAttempt *self = attempt;

  g_clear_pointer (&self->config, hoist_config_free);
  g_clear_pointer (&self->login, hoist_nextcloud_login_free);
  g_free (self->free_name);
}

void
hoist_attempt_connect (gpointer attempt, GCancellable *cancellable, GError **error)
{
  HoistAttempt *self = attempt;
  g_autoptr (HoistDestination) destination =
    hoist_destination_open (self->config, cancellable, error);

  if (destination != NULL)
    self->free_name = hoist_saved_suggest_name (self->config->name);
}

void
hoist_attempt_begin_login (gpointer attempt, GCancellable *cancellable, GError **error)
{
  HoistAttempt *self = attempt;

  self->login = hoist_nextcloud_login_begin (self->config, cancellable, error);
}

void
hoist_attempt_await_login (gpointer attempt, GCancellable *cancellable, GError **error)
{
  HoistAttempt *self = attempt;

  self->config = hoist_nextcloud_login_wait (self->login, cancellable, error);
}

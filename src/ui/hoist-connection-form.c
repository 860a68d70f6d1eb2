#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-profile.h"
#include "destinations/hoist-secret.h"
#include "ui/hoist-connection-form.h"
#include "ui/hoist-question.h"
#include "ui/hoist-widgets.h"
#include "ui/hoist-work.h"

struct _HoistConnectionForm
{
  GtkBox parent_instance;

  AdwPreferencesGroup *server_group;
  AdwPreferencesGroup *credentials_group;
  GtkWidget *browser_button;
  GtkLabel *example;
  GtkLabel *profile_note;
  GtkLabel *secret_note;

  const HoistPreset *preset;
  GtkWidget *rows[HOIST_N_FIELDS];
  gboolean is_saved;
  gboolean lacks_keyring;
  GCancellable *finding_keyring;
  GCancellable *loading_profile;
};

G_DEFINE_FINAL_TYPE (HoistConnectionForm, hoist_connection_form, GTK_TYPE_BOX)

static guint changed_signal;

static const char *
get_answer (HoistConnectionForm *self, HoistField field)
{
  return self->rows[field] != NULL ? gtk_editable_get_text (GTK_EDITABLE (self->rows[field])) : "";
}

/* Two things have to be said before a secret is typed: where it is kept, and where it goes. */
static gpointer
find_keyring (gpointer unused, GCancellable *cancellable, GError **error)
{
  return GINT_TO_POINTER (hoist_secret_has_keyring (cancellable));
}

static void
on_keyring_found (gpointer owner, gpointer unused, gpointer found, const GError *error)
{
  HoistConnectionForm *self = owner;
  const char *keeping = _ ("Passwords and keys are kept in your keyring.");

  self->lacks_keyring = found == NULL;
  if (self->lacks_keyring)
    keeping = _ ("There is no keyring, so passwords and keys are kept only until Hoist quits.");
  else if (self->is_saved)
    keeping = _ ("Leave the last field empty to keep what is in your keyring.");
  gtk_label_set_text (self->secret_note, keeping);
}

static gpointer
describe_profile (gpointer path, GCancellable *cancellable, GError **error)
{
  g_autoptr (HoistProfile) profile = hoist_profile_load (path, NULL);

  return profile != NULL
           ? g_strdup_printf (_ ("Your files and the secret will go to %s"), profile->base_url)
           : NULL;
}

static void
on_profile_described (gpointer owner, gpointer path, gpointer result, const GError *error)
{
  HoistConnectionForm *self = owner;
  g_autofree char *text = result;

  gtk_label_set_text (self->profile_note, text);
  gtk_widget_set_visible (GTK_WIDGET (self->profile_note), text != NULL);
}

static void
update_profile_note (HoistConnectionForm *self)
{
  static const HoistWork work = { describe_profile, on_profile_described, g_free, g_free };

  hoist_work_start (&work, self, g_strdup (get_answer (self, HOIST_FIELD_PROFILE_PATH)),
                    &self->loading_profile);
}

static void
on_row_changed (HoistConnectionForm *self, GtkWidget *row)
{
  for (HoistField field = 0; field < HOIST_N_FIELDS; field++)
    if (self->rows[field] != NULL)
      gtk_widget_remove_css_class (self->rows[field], "error");

  if (row == self->rows[HOIST_FIELD_PROFILE_PATH])
    update_profile_note (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
on_row_activated (HoistConnectionForm *self, GtkWidget *row)
{
  gboolean browser_asks_the_rest =
    row == self->rows[HOIST_FIELD_ADDRESS] && self->preset->signs_in_with_browser;
  gboolean passed = FALSE;

  for (HoistField field = 0; field < HOIST_N_FIELDS && !browser_asks_the_rest; field++)
    {
      if (passed && self->rows[field] != NULL && gtk_widget_grab_focus (self->rows[field]))
        return;
      passed = passed || self->rows[field] == row;
    }
  gtk_widget_activate_action (GTK_WIDGET (self), "editor.submit", NULL);
}

static void
on_profile_chosen (gpointer owner, GFile **files, int n_files)
{
  HoistConnectionForm *self = owner;
  g_autofree char *text = g_file_get_parse_name (files[0]);

  gtk_editable_set_text (GTK_EDITABLE (self->rows[HOIST_FIELD_PROFILE_PATH]), text);
}

static void
choose_profile (HoistConnectionForm *self)
{
  gtk_native_dialog_show (hoist_file_question_new (
    GTK_WIDGET (self), _ ("Open Profile"), GTK_FILE_CHOOSER_ACTION_OPEN, on_profile_chosen));
}

static void
add_profile_button (HoistConnectionForm *self, AdwEntryRow *row)
{
  GtkWidget *button =
    hoist_widgets_new_icon_button ("document-open-symbolic", _ ("Choose a Profile"));

  g_signal_connect_swapped (button, "clicked", G_CALLBACK (choose_profile), self);
  adw_entry_row_add_suffix (row, button);
}

static GtkWidget *
new_row (HoistConnectionForm *self, HoistField field, const char *answer)
{
  const HoistQuestion *question = &self->preset->questions[field];
  GtkWidget *row =
    field == HOIST_FIELD_SECRET ? adw_password_entry_row_new () : adw_entry_row_new ();
  GtkText *text = GTK_TEXT (gtk_editable_get_delegate (GTK_EDITABLE (row)));
  /* Translators: %s is the label of a field, such as “Region” */
  g_autofree char *optional = g_strdup_printf (_ ("%s (Optional)"), _ (question->label));

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row),
                                 question->optional ? optional : _ (question->label));
  gtk_text_set_input_hints (text, GTK_INPUT_HINT_NO_SPELLCHECK | GTK_INPUT_HINT_NO_EMOJI);
  gtk_editable_set_text (GTK_EDITABLE (row), answer != NULL ? answer : "");
  if (field == HOIST_FIELD_ADDRESS)
    gtk_text_set_input_purpose (text, GTK_INPUT_PURPOSE_URL);
  if (field == HOIST_FIELD_PROFILE_PATH)
    add_profile_button (self, ADW_ENTRY_ROW (row));
  hoist_widgets_name_buttons (row);

  g_signal_connect_swapped (row, "changed", G_CALLBACK (on_row_changed), self);
  g_signal_connect_swapped (row, "entry-activated", G_CALLBACK (on_row_activated), self);
  return row;
}

static void
show_example (HoistConnectionForm *self)
{
  const HoistQuestion *question = self->preset->questions;
  const HoistQuestion *last = &self->preset->questions[HOIST_N_FIELDS - 1];
  g_autofree char *text = NULL;

  while (question->example == NULL && question < last)
    question++;

  if (question->example != NULL)
    /* Translators: the label of a field, and something that could be typed into it */
    text = g_strdup_printf (_ ("%s, for example: %s"), _ (question->label), question->example);
  gtk_label_set_text (self->example, text);
  gtk_widget_set_visible (GTK_WIDGET (self->example), text != NULL);
}

void
hoist_connection_form_reset (HoistConnectionForm *self,
                             const HoistPreset *preset,
                             const HoistConfig *config)
{
  static const HoistWork work = { find_keyring, on_keyring_found, NULL, NULL };

  self->preset = preset;
  self->is_saved = config != NULL && config->id != NULL;

  for (HoistField field = 0; field < HOIST_N_FIELDS; field++)
    {
      AdwPreferencesGroup *group =
        field < HOIST_FIELD_USER ? self->server_group : self->credentials_group;
      g_autofree char *answer = NULL;

      if (self->rows[field] != NULL)
        adw_preferences_group_remove (group, g_steal_pointer (&self->rows[field]));
      if (preset->questions[field].label == NULL)
        continue;

      if (config != NULL)
        answer = hoist_preset_get_answer (preset, config, field);
      self->rows[field] = new_row (self, field, answer);
      adw_preferences_group_add (group, self->rows[field]);
    }

  gtk_widget_set_visible (self->browser_button, preset->signs_in_with_browser);
  adw_preferences_group_set_title (
    self->credentials_group, preset->signs_in_with_browser ? _ ("Or Use an App Password") : "");
  gtk_widget_set_visible (GTK_WIDGET (self->profile_note), FALSE);
  show_example (self);
  update_profile_note (self);
  hoist_work_start (&work, self, NULL, &self->finding_keyring);
}

void
hoist_connection_form_set_credentials (HoistConnectionForm *self, const HoistConfig *config)
{
  gtk_editable_set_text (GTK_EDITABLE (self->rows[HOIST_FIELD_USER]), config->user);
  gtk_editable_set_text (GTK_EDITABLE (self->rows[HOIST_FIELD_SECRET]), config->secret);
}

gboolean
hoist_connection_form_has_credentials (HoistConnectionForm *self)
{
  return *get_answer (self, HOIST_FIELD_USER) != '\0' ||
         *get_answer (self, HOIST_FIELD_SECRET) != '\0';
}

gboolean
hoist_connection_form_promises_keyring (HoistConnectionForm *self)
{
  return !self->lacks_keyring;
}

HoistConfig *
hoist_connection_form_build (HoistConnectionForm *self,
                             const HoistConfig *base,
                             gboolean needs_credentials,
                             GError **error)
{
  HoistPreset preset = *self->preset;
  const char *answers[HOIST_N_FIELDS];
  HoistField wrong = HOIST_FIELD_ADDRESS;
  HoistConfig *config = NULL;

  for (HoistField field = 0; field < HOIST_N_FIELDS; field++)
    {
      answers[field] = get_answer (self, field);
      preset.questions[field].optional |= !needs_credentials && field >= HOIST_FIELD_USER;
    }

  config = hoist_preset_build (&preset, answers, base, &wrong, error);
  if (config == NULL)
    hoist_connection_form_point_at (self, wrong);
  return config;
}

void
hoist_connection_form_point_at (HoistConnectionForm *self, HoistField field)
{
  if (self->rows[field] == NULL)
    return;

  gtk_widget_add_css_class (self->rows[field], "error");
  gtk_widget_grab_focus (self->rows[field]);
}

static gboolean
hoist_connection_form_grab_focus (GtkWidget *widget)
{
  HoistConnectionForm *self = HOIST_CONNECTION_FORM (widget);
  GtkWidget *first = NULL;

  for (HoistField field = 0; field < HOIST_N_FIELDS; field++)
    {
      if (self->rows[field] == NULL)
        continue;
      if (!self->is_saved && *get_answer (self, field) == '\0' &&
          !self->preset->questions[field].optional)
        return gtk_widget_grab_focus (self->rows[field]);
      if (first == NULL)
        first = self->rows[field];
    }
  return first != NULL && gtk_widget_grab_focus (first);
}

static void
hoist_connection_form_dispose (GObject *object)
{
  hoist_work_stop (&HOIST_CONNECTION_FORM (object)->finding_keyring);
  hoist_work_stop (&HOIST_CONNECTION_FORM (object)->loading_profile);

  G_OBJECT_CLASS (hoist_connection_form_parent_class)->dispose (object);
}

static void
hoist_connection_form_class_init (HoistConnectionFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hoist_connection_form_dispose;
  widget_class->grab_focus = hoist_connection_form_grab_focus;

  changed_signal = g_signal_new ("changed", HOIST_TYPE_CONNECTION_FORM, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-connection-form.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, server_group);
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, credentials_group);
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, browser_button);
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, example);
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, profile_note);
  gtk_widget_class_bind_template_child (widget_class, HoistConnectionForm, secret_note);
}

static void
hoist_connection_form_init (HoistConnectionForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

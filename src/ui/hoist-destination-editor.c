#include "config.h"

#include <glib/gi18n.h>

#include "destinations/hoist-address.h"
#include "destinations/hoist-destination.h"
#include "destinations/hoist-nextcloud-login.h"
#include "destinations/hoist-saved.h"
#include "ui/hoist-connection-form.h"
#include "ui/hoist-consent.h"
#include "ui/hoist-destination-editor.h"
#include "ui/hoist-destinations.h"
#include "ui/hoist-folder-dialog.h"
#include "ui/hoist-question.h"
#include "ui/hoist-widgets.h"

/* Adding goes from PROVIDERS over CONNECTION to DETAILS. The other two stand alone. */
typedef enum
{
  STEP_PROVIDERS,
  STEP_CONNECTION,
  STEP_DETAILS,
  STEP_EDIT,
  STEP_MEND,
} Step;

/* What to do once the answers are known to connect. */
typedef void (*Goal) (HoistDestinationEditor *self, const HoistConfig *config);

struct _HoistDestinationEditor
{
  HoistDialog parent_instance;

  GtkWidget *cancel_button;
  GtkButton *submit_button;
  GtkLabel *message;
  GtkStack *stack;
  GtkWidget *providers_page;
  AdwPreferencesGroup *providers;
  GtkWidget *form_page;
  GtkWidget *details_group;
  GtkEditable *name_row;
  GtkEditable *folder_row;
  GtkWidget *browse_button;
  GtkWidget *connection_group;
  HoistConnectionForm *form;
  GtkWidget *actions_group;
  GtkWidget *browser_page;
  GtkLinkButton *login_link;

  GtkWidget *provider_row; /* the one chosen last, or the first */
  Step step;
  const HoistPreset *preset;
  HoistConfig *base;    /* what is being edited or imported */
  HoistConfig *trusted; /* holds the consent that was given here */
  char *known_folder;   /* what the folder row shows unless the user has typed there */
  Goal goal;
  gboolean connects; /* the answers have not changed since they were saved or tested */
  gboolean in_browser;
  HoistUploader *uploader; /* gets the answers, if they are not to be saved */
};

G_DEFINE_FINAL_TYPE (HoistDestinationEditor, hoist_destination_editor, HOIST_TYPE_DIALOG)

static void pursue_goal (HoistDestinationEditor *self);

static void
show_message (HoistDestinationEditor *self, const char *text, const char *style)
{
  gtk_label_set_text (self->message, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->message), (const char *[]){ style, NULL });
  gtk_widget_set_visible (GTK_WIDGET (self->message), text != NULL);
}

static void
clear_message (HoistDestinationEditor *self)
{
  show_message (self, NULL, NULL);
}

static void
show_step (HoistDestinationEditor *self, Step step)
{
  static const char *const submit_labels[] = {
    [STEP_PROVIDERS] = N_ ("C_onnect"), [STEP_CONNECTION] = N_ ("C_onnect"),
    [STEP_DETAILS] = N_ ("_Add"),       [STEP_EDIT] = N_ ("_Save"),
    [STEP_MEND] = N_ ("C_onnect"),
  };
  GtkWidget *page = step == STEP_PROVIDERS ? self->providers_page : self->form_page;
  gboolean can_go_back = step == STEP_DETAILS || (step == STEP_CONNECTION && self->base == NULL);
  const char *title = _ ("Add Destination");

  if (step == STEP_CONNECTION)
    title = _ (self->preset->title);
  else if (step == STEP_EDIT)
    title = _ ("Edit Destination");
  else if (step == STEP_MEND)
    title = self->base->name;

  self->step = step;
  self->in_browser = FALSE;
  gtk_window_set_title (GTK_WINDOW (self), title);
  gtk_button_set_label (self->submit_button, _ (submit_labels[step]));
  gtk_widget_set_visible (GTK_WIDGET (self->submit_button), step != STEP_PROVIDERS);
  gtk_widget_set_visible (self->cancel_button, !can_go_back);
  gtk_widget_set_visible (self->details_group, step == STEP_DETAILS || step == STEP_EDIT);
  gtk_widget_set_visible (self->connection_group, step != STEP_DETAILS);
  gtk_widget_set_visible (self->actions_group, step == STEP_EDIT);
  hoist_widgets_show_page (self->stack, page);
  clear_message (self);

  if (step == STEP_PROVIDERS)
    gtk_widget_grab_focus (self->provider_row);
  else if (step == STEP_DETAILS || step == STEP_EDIT)
    gtk_widget_grab_focus (GTK_WIDGET (self->name_row));
  else
    gtk_widget_grab_focus (GTK_WIDGET (self->form));
}

static void
show_folder (HoistDestinationEditor *self, const char *folder)
{
  hoist_config_set (&self->known_folder, folder);
  gtk_editable_set_text (self->folder_row, folder);
}

static void
use_preset (HoistDestinationEditor *self, const HoistPreset *preset)
{
  self->preset = preset;
  self->connects = FALSE;
  hoist_connection_form_reset (self->form, preset, self->base);
  gtk_widget_set_visible (self->browse_button, preset->kind != HOIST_KIND_TUS);
}

static void
on_provider_activated (HoistDestinationEditor *self, GtkWidget *row)
{
  self->provider_row = row;
  use_preset (self, g_object_get_data (G_OBJECT (row), "preset"));
  show_step (self, STEP_CONNECTION);
}

static void
on_answers_changed (HoistDestinationEditor *self)
{
  self->connects = FALSE;
  hoist_dialog_stop (HOIST_DIALOG (self));
  clear_message (self);
}

static void
on_agreed (gpointer owner, const HoistConfig *config)
{
  HoistDestinationEditor *self = owner;

  hoist_config_free (self->trusted);
  self->trusted = hoist_config_copy (config);
  pursue_goal (self);
}

static void
show_error (HoistDestinationEditor *self, const GError *error)
{
  show_message (self, error->message, "error");
  if (g_error_matches (error, HOIST_ERROR, HOIST_ERROR_SIGN_IN))
    hoist_connection_form_point_at (self->form, HOIST_FIELD_SECRET);
}

static gboolean
has_failed (HoistDestinationEditor *self, const HoistConfig *config, const GError *error)
{
  if (error == NULL)
    return FALSE;

  if (!hoist_consent_ask (GTK_WINDOW (self), config, error, on_agreed, self))
    show_error (self, error);
  return TRUE;
}

/* Returns the name that it could be saved under. */
static gpointer
test_connection (gpointer data, GCancellable *cancellable, GError **error)
{
  const HoistConfig *config = data;
  g_autoptr (HoistDestination) destination = hoist_destination_open (config, cancellable, error);

  return destination != NULL ? hoist_saved_suggest_name (config->name) : NULL;
}

static void
on_connected (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  HoistDestinationEditor *self = owner;
  const HoistConfig *config = data;
  g_autofree char *free_name = result;

  if (has_failed (self, config, error))
    return;

  if (self->step == STEP_CONNECTION)
    gtk_editable_set_text (self->name_row, free_name);
  /* A pasted address may name a folder. */
  if (self->step == STEP_CONNECTION || !g_str_equal (config->folder, self->base->folder))
    show_folder (self, config->folder);

  self->connects = TRUE;
  pursue_goal (self);
}

static void
submit (HoistDestinationEditor *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "editor.submit", NULL);
}

static void
on_login_ended (gpointer owner, gpointer login, gpointer result, const GError *error)
{
  HoistDestinationEditor *self = owner;
  g_autoptr (HoistConfig) signed_in = result;

  show_step (self, self->step);
  if (error != NULL)
    {
      show_error (self, error);
      return;
    }

  hoist_connection_form_set_credentials (self->form, signed_in);
  submit (self);
}

static void
on_login_begun (gpointer owner, gpointer config, gpointer login, const GError *error)
{
  static const HoistWork work = { (HoistRunFunc) hoist_nextcloud_login_wait, on_login_ended,
                                  (GDestroyNotify) hoist_nextcloud_login_free,
                                  (GDestroyNotify) hoist_config_free };
  HoistDestinationEditor *self = owner;

  if (has_failed (self, config, error))
    return;

  self->in_browser = TRUE;
  gtk_link_button_set_uri (self->login_link, hoist_nextcloud_login_get_url (login));
  gtk_widget_set_visible (self->cancel_button, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->submit_button), FALSE);
  hoist_widgets_show_page (self->stack, self->browser_page);
  gtk_show_uri (GTK_WINDOW (self), gtk_link_button_get_uri (self->login_link), GDK_CURRENT_TIME);
  hoist_dialog_start (HOIST_DIALOG (self), &work, login);
}

/* The one goal that comes before a connection. */
static void
sign_in_with_browser (HoistDestinationEditor *self, const HoistConfig *config)
{
  static const HoistWork work = { (HoistRunFunc) hoist_nextcloud_login_begin, on_login_begun,
                                  (GDestroyNotify) hoist_config_free,
                                  (GDestroyNotify) hoist_nextcloud_login_free };

  hoist_dialog_start (HOIST_DIALOG (self), &work, hoist_config_copy (config));
}

static gboolean
take_details (HoistDestinationEditor *self, HoistConfig *config, GError **error)
{
  const char *text = gtk_editable_get_text (self->folder_row);
  /* Spaces around typed text are a slip, but a folder on the server may really have them. */
  g_autofree char *trimmed =
    g_str_equal (text, self->known_folder) ? g_strdup (text) : hoist_address_trim (text, error);
  char *folder = trimmed != NULL ? hoist_address_clean_folder (trimmed, error) : NULL;

  if (folder == NULL)
    return FALSE;

  g_free (config->folder);
  config->folder = folder;
  hoist_config_set (&config->name, gtk_editable_get_text (self->name_row));
  return TRUE;
}

static void
pursue_goal (HoistDestinationEditor *self)
{
  static const HoistWork work = { test_connection, on_connected, (GDestroyNotify) hoist_config_free,
                                  g_free };
  gboolean needs_connection = self->goal != sign_in_with_browser;
  g_autoptr (GError) error = NULL;
  g_autoptr (HoistConfig) config =
    hoist_connection_form_build (self->form, self->base, needs_connection, &error);

  clear_message (self);
  if (config != NULL && self->trusted != NULL)
    hoist_consent_carry (config, self->trusted);

  if (config == NULL || (self->connects && !take_details (self, config, &error)))
    show_error (self, error);
  else if (needs_connection && !self->connects)
    hoist_dialog_start (HOIST_DIALOG (self), &work, g_steal_pointer (&config));
  else
    self->goal (self, config);
}

static void
pursue (HoistDestinationEditor *self, Goal goal)
{
  self->goal = goal;
  pursue_goal (self);
}

static void
report_success (HoistDestinationEditor *self, const HoistConfig *config)
{
  if (self->step == STEP_CONNECTION)
    show_step (self, STEP_DETAILS);
  show_message (self, _ ("The connection works."), "success");
}

static void
on_folder_chosen (HoistDestinationEditor *self, const HoistConfig *config)
{
  show_folder (self, config->folder);
}

static void
browse (HoistDestinationEditor *self, const HoistConfig *config)
{
  hoist_folder_dialog_show (GTK_WINDOW (self), config, G_CALLBACK (on_folder_chosen), self);
}

static void
on_saved (gpointer owner, const HoistSaveResult *result)
{
  HoistDestinationEditor *self = owner;
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));

  if (result->error == NULL && self->step == STEP_DETAILS)
    hoist_destinations_set_current (result->config->id);
  if (!gtk_widget_get_realized (GTK_WIDGET (self)))
    return;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "editor.submit", TRUE);
  if (result->error != NULL)
    {
      show_error (self, result->error);
      return;
    }

  gtk_window_destroy (GTK_WINDOW (self));
  if (!result->secret_lasts && hoist_connection_form_promises_keyring (self->form))
    hoist_show_message (parent, _ ("Not Saved in the Keyring"),
                        _ ("The keyring did not take the password or key, so it is kept only until "
                           "Hoist quits. Unlock the keyring and enter it again to keep it."));
}

static void
save (HoistDestinationEditor *self, const HoistConfig *config)
{
  if (self->uploader != NULL)
    {
      hoist_uploader_mend (self->uploader, config);
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "editor.submit", FALSE);
  hoist_destinations_store (config, on_saved, self);
}

static void
submit_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistDestinationEditor *self = HOIST_DESTINATION_EDITOR (widget);

  if (self->preset->signs_in_with_browser && !self->connects &&
      !hoist_connection_form_has_credentials (self->form))
    pursue (self, sign_in_with_browser);
  else
    pursue (self, self->step == STEP_CONNECTION ? report_success : save);
}

static void
on_removal_confirmed (HoistDestinationEditor *self)
{
  hoist_destinations_remove (self->base, on_saved, self);
}

static void
remove_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistDestinationEditor *self = HOIST_DESTINATION_EDITOR (widget);
  g_autofree char *body = g_strdup_printf (
    _ ("Hoist forgets “%s” and its password. Files on the server stay where they are."),
    self->base->name);

  hoist_ask_to_confirm (GTK_WINDOW (self), _ ("Remove Destination?"), body, _ ("_Remove"),
                        G_CALLBACK (on_removal_confirmed), self);
}

static void
back_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HoistDestinationEditor *self = HOIST_DESTINATION_EDITOR (widget);

  if (gtk_widget_get_visible (self->cancel_button))
    return;

  hoist_dialog_stop (HOIST_DIALOG (self));
  if (self->step == STEP_DETAILS)
    self->connects = FALSE;
  show_step (self, self->in_browser ? self->step : self->step - 1);
}

static void
test_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  HOIST_DESTINATION_EDITOR (widget)->connects = FALSE;
  pursue (HOIST_DESTINATION_EDITOR (widget), report_success);
}

static void
browse_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  pursue (HOIST_DESTINATION_EDITOR (widget), browse);
}

static void
sign_in_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  pursue (HOIST_DESTINATION_EDITOR (widget), sign_in_with_browser);
}

static void
add_providers (HoistDestinationEditor *self)
{
  gsize count = 0;
  const HoistPreset *presets = hoist_preset_get_all (&count);

  for (const HoistPreset *preset = presets; preset < presets + count; preset++)
    {
      GtkWidget *row = hoist_widgets_new_link_row (_ (preset->title), _ (preset->summary));

      g_object_set_data (G_OBJECT (row), "preset", (gpointer) preset);
      g_signal_connect_swapped (row, "activated", G_CALLBACK (on_provider_activated), self);
      adw_preferences_group_add (self->providers, row);
      if (preset == presets)
        self->provider_row = row;
    }
}

HoistDestinationEditor *
hoist_destination_editor_show (GtkWindow *parent, const HoistConfig *config)
{
  HoistDestinationEditor *self =
    g_object_new (HOIST_TYPE_DESTINATION_EDITOR, "transient-for", parent, NULL);

  /* First, because GTK 4.8 forgets the accessible role of a window that gets a focus earlier. */
  gtk_window_present (GTK_WINDOW (self));

  if (config == NULL)
    {
      add_providers (self);
      show_step (self, STEP_PROVIDERS);
      return self;
    }

  self->base = hoist_config_copy (config);
  use_preset (self, hoist_preset_for_config (config));
  gtk_editable_set_text (self->name_row, config->name);
  show_folder (self, config->folder);
  self->connects = config->id != NULL;
  show_step (self, config->id != NULL ? STEP_EDIT : STEP_CONNECTION);
  return self;
}

void
hoist_destination_editor_mend (HoistDestinationEditor *self,
                               const GError *error,
                               HoistUploader *uploader)
{
  self->connects = FALSE;
  self->uploader = uploader;
  show_step (self, STEP_MEND);
  show_error (self, error);
}

static void
hoist_destination_editor_finalize (GObject *object)
{
  HoistDestinationEditor *self = HOIST_DESTINATION_EDITOR (object);

  hoist_config_free (self->base);
  hoist_config_free (self->trusted);
  g_free (self->known_folder);

  G_OBJECT_CLASS (hoist_destination_editor_parent_class)->finalize (object);
}

static void
hoist_destination_editor_class_init (HoistDestinationEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hoist_destination_editor_finalize;

  gtk_widget_class_install_action (widget_class, "editor.back", NULL, back_action);
  gtk_widget_class_install_action (widget_class, "editor.submit", NULL, submit_action);
  gtk_widget_class_install_action (widget_class, "editor.test", NULL, test_action);
  gtk_widget_class_install_action (widget_class, "editor.browse", NULL, browse_action);
  gtk_widget_class_install_action (widget_class, "editor.sign-in", NULL, sign_in_action);
  gtk_widget_class_install_action (widget_class, "editor.remove", NULL, remove_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, GDK_ALT_MASK, "editor.back",
                                       NULL);

  g_type_ensure (HOIST_TYPE_CONNECTION_FORM);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/app/hoist/Hoist/hoist-destination-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, submit_button);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, message);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, stack);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, providers_page);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, providers);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, form_page);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, details_group);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, name_row);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, folder_row);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, browse_button);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, connection_group);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, form);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, actions_group);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, browser_page);
  gtk_widget_class_bind_template_child (widget_class, HoistDestinationEditor, login_link);
  gtk_widget_class_bind_template_callback (widget_class, submit);
  gtk_widget_class_bind_template_callback (widget_class, clear_message);
  gtk_widget_class_bind_template_callback (widget_class, on_answers_changed);
}

static void
hoist_destination_editor_init (HoistDestinationEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hoist_widgets_name_buttons (GTK_WIDGET (self));
}

#include "ui/hoist-row-slot.h"

#define N_ROWS_IN_VIEW 8
#define FIRST_GUESS_AT_HEIGHT 56

typedef struct
{
  HoistJobState queue;
  GPtrArray *spare_rows;
  int usual_height;
  gboolean measured;
} Pool;

struct _HoistRowSlot
{
  GtkWidget parent_instance;

  Pool *pool;
  HoistItem *item;
  GtkWidget *row;
  guint resize_tick;
};

G_DEFINE_FINAL_TYPE (HoistRowSlot, hoist_row_slot, GTK_TYPE_WIDGET)

static void
pool_clear (Pool *pool)
{
  g_ptr_array_unref (pool->spare_rows);
}

static void
pool_release (Pool *pool)
{
  g_rc_box_release_full (pool, (GDestroyNotify) pool_clear);
}

static void
fill (HoistRowSlot *self)
{
  GPtrArray *spare = self->pool->spare_rows;

  if (self->row != NULL || self->item == NULL)
    return;

  self->row = spare->len > 0 ? g_ptr_array_steal_index (spare, spare->len - 1)
                             : g_object_ref_sink (hoist_row_new (self->pool->queue));
  gtk_widget_set_parent (self->row, GTK_WIDGET (self));
  hoist_row_set_item (HOIST_ROW (self->row), self->item);
}

static void
empty (HoistRowSlot *self)
{
  g_clear_object (&self->item);
  if (self->row == NULL)
    return;

  hoist_row_set_item (HOIST_ROW (self->row), NULL);
  gtk_widget_unparent (self->row);
  g_ptr_array_add (self->pool->spare_rows, g_steal_pointer (&self->row));
}

static int
get_row_width (HoistRowSlot *self, int width)
{
  int least;

  gtk_widget_measure (self->row, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);

  return MAX (width, least);
}

static int
get_height (HoistRowSlot *self, int width)
{
  int height = self->pool->usual_height;

  if (self->row != NULL)
    gtk_widget_measure (self->row, GTK_ORIENTATION_VERTICAL, get_row_width (self, width), NULL,
                        &height, NULL, NULL);

  return height;
}

static GtkSizeRequestMode
hoist_row_slot_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
hoist_row_slot_measure (GtkWidget *widget,
                        GtkOrientation orientation,
                        int for_size,
                        int *minimum,
                        int *natural,
                        int *minimum_baseline,
                        int *natural_baseline)
{
  gboolean asks_height_for_width = orientation == GTK_ORIENTATION_VERTICAL && for_size >= 0;

  *minimum = *natural = asks_height_for_width ? get_height (HOIST_ROW_SLOT (widget), for_size) : 0;
}

static gboolean
resize (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  HOIST_ROW_SLOT (widget)->resize_tick = 0;
  gtk_widget_queue_resize (widget);

  return G_SOURCE_REMOVE;
}

/* A list allocates only the rows that are in view. */
static void
hoist_row_slot_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (widget);

  fill (self);
  if (self->row == NULL)
    return;

  self->pool->measured = TRUE;
  self->pool->usual_height = get_height (self, width);
  gtk_widget_allocate (self->row, get_row_width (self, width), self->pool->usual_height, -1, NULL);

  if (self->pool->usual_height != height && self->resize_tick == 0)
    self->resize_tick = gtk_widget_add_tick_callback (widget, resize, NULL, NULL);
}

static gboolean
hoist_row_slot_focus (GtkWidget *widget, GtkDirectionType direction)
{
  fill (HOIST_ROW_SLOT (widget));

  return GTK_WIDGET_CLASS (hoist_row_slot_parent_class)->focus (widget, direction);
}

static void
hoist_row_slot_dispose (GObject *object)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (object);

  empty (self);
  g_clear_pointer (&self->pool, pool_release);

  G_OBJECT_CLASS (hoist_row_slot_parent_class)->dispose (object);
}

static void
hoist_row_slot_class_init (HoistRowSlotClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hoist_row_slot_dispose;
  widget_class->get_request_mode = hoist_row_slot_get_request_mode;
  widget_class->measure = hoist_row_slot_measure;
  widget_class->size_allocate = hoist_row_slot_size_allocate;
  widget_class->focus = hoist_row_slot_focus;
}

static void
hoist_row_slot_init (HoistRowSlot *self)
{
}

static void
set_up_slot (GtkListItemFactory *factory, GtkListItem *list_item, Pool *pool)
{
  HoistRowSlot *self = g_object_new (HOIST_TYPE_ROW_SLOT, NULL);

  self->pool = g_rc_box_acquire (pool);
  gtk_list_item_set_activatable (list_item, FALSE);
  gtk_list_item_set_child (list_item, GTK_WIDGET (self));
}

/* GTK 4.8 unbinds and binds a row whenever its position shifts. Emptying it then would lose the
 * focus, or a click that has begun. */
static void
bind_slot (GtkListItemFactory *factory, GtkListItem *list_item)
{
  HoistRowSlot *self = HOIST_ROW_SLOT (gtk_list_item_get_child (list_item));
  HoistItem *item = gtk_list_item_get_item (list_item);

  if (item == self->item)
    return;

  empty (self);
  self->item = g_object_ref (item);

  /* A wrong guess at a height shows for a frame, and failed rows differ in theirs. */
  if (gtk_list_item_get_position (list_item) < N_ROWS_IN_VIEW &&
      (!self->pool->measured || self->pool->queue == HOIST_JOB_FAILED))
    fill (self);
}

GtkListItemFactory *
hoist_row_slot_factory_new (HoistJobState queue)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  Pool *pool = g_rc_box_new (Pool);

  *pool =
    (Pool){ queue, g_ptr_array_new_with_free_func (g_object_unref), FIRST_GUESS_AT_HEIGHT, FALSE };
  g_object_set_data_full (G_OBJECT (factory), "pool", pool, (GDestroyNotify) pool_release);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_slot), pool);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_slot), NULL);

  return factory;
}

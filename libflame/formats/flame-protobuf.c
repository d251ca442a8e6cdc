/* Tells pprof's and Perfetto's files by their outermost fields. */

#include "libflame/formats/flame-protobuf.h"

#define VARINT 0
#define DELIMITED 2
#define TAG(number, type) ((number) << 3 | (type))

#define LAST_PPROF_FIELD 16

/* So many fields in a row do not come about by chance. */
#define MANY_FIELDS 64

static gboolean
take_varint (FlameSlice *data, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && data->length > 0; shift += 7)
    {
      guint8 byte = *data->data++;

      data->length--;
      *value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return TRUE;
    }

  return FALSE;
}

/* Returns FALSE at the end of @data, which is then empty, and at what is no field. */
static gboolean
take_field (FlameSlice *data, guint64 *tag, FlameSlice *content)
{
  FlameSlice rest = *data;
  guint64 value;

  if (!take_varint (&rest, tag) || (*tag % 8 != VARINT && *tag % 8 != DELIMITED))
    return FALSE;

  if (!take_varint (&rest, &value) || (*tag % 8 == DELIMITED && value > rest.length))
    {
      data->length = 0;
      return FALSE;
    }

  *content = (FlameSlice){ rest.data, *tag % 8 == DELIMITED ? value : 0 };
  *data = (FlameSlice){ rest.data + content->length, rest.length - content->length };
  return TRUE;
}

/* Most of pprof's messages begin with a number in field 1, whose tag is a backspace in text. */
gboolean
flame_protobuf_is_pprof (FlameSlice head)
{
  gboolean has_message = FALSE;
  guint n_samples = 0;
  FlameSlice content;
  guint64 tag;

  while (take_field (&head, &tag, &content))
    {
      if (tag / 8 == 0 || tag / 8 > LAST_PPROF_FIELD)
        return FALSE;

      has_message |= content.length > 0 && content.data[0] == TAG (1, VARINT);
      n_samples += tag == TAG (2, DELIMITED);
    }

  return has_message || n_samples >= MANY_FIELDS;
}

/* A trace is nothing but packets, in field 1. */
gboolean
flame_protobuf_is_perfetto (FlameSlice head)
{
  guint n_packets = 0;
  FlameSlice content;
  guint64 tag;

  for (; take_field (&head, &tag, &content); n_packets++)
    if (tag != TAG (1, DELIMITED))
      return FALSE;

  return head.length == 0 && n_packets >= 2;
}

/* The least that can be done with a capture: Sysprof's own reader takes each sample, and no more.
 */

#include <stdio.h>
#include <sysprof-capture.h>

int
main (int argc, char **argv)
{
  SysprofCaptureReader *reader = argc == 2 ? sysprof_capture_reader_new (argv[1]) : NULL;
  SysprofCaptureFrameType type;
  unsigned long n_samples = 0;

  if (reader == NULL)
    return 1;

  while (sysprof_capture_reader_peek_type (reader, &type))
    if (type == SYSPROF_CAPTURE_FRAME_SAMPLE && sysprof_capture_reader_read_sample (reader) != NULL)
      n_samples++;
    else if (!sysprof_capture_reader_skip (reader))
      break;

  printf ("%lu\n", n_samples);
  sysprof_capture_reader_unref (reader);
  return 0;
}

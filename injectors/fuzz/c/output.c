#include "output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tasks.h"

// A pipe would wake the supervisor for each write.
void open_output(struct output* output) {
  output->start_size = 0;
  output->descriptor = memfd_create("output", MFD_CLOEXEC);
  if (fcntl(output->descriptor, F_SETFL, O_APPEND) != 0) give_up("cannot make a file for the output");
}

static size_t copy_out(struct output* output, off_t from) {
  const ssize_t got = pread(output->descriptor, output->text + output->start_size, OUTPUT_PART, from);
  return got < 0 ? 0 : (size_t)got;
}

void trim_output(struct output* output) {
  if (lseek(output->descriptor, 0, SEEK_END) < (4 << 20)) return;
  if (output->start_size == 0) output->start_size = copy_out(output, 0);
  (void)!ftruncate(output->descriptor, 0);
}

size_t close_output(struct output* output) {
  off_t from = 0;
  if (output->start_size == 0) from = (off_t)(output->start_size = copy_out(output, 0));
  const off_t last_part = lseek(output->descriptor, 0, SEEK_END) - OUTPUT_PART;
  const size_t size = output->start_size + copy_out(output, last_part > from ? last_part : from);
  close(output->descriptor);
  return size;
}

// confined FOLDER COMMAND... runs a peer, which has no sandbox of its own, in a copy of FOLDER.
#include <stddef.h>
#include <unistd.h>

#include "injectors/c/confinement.h"

int main(int argc, char** argv) {
  if (argc < 3) return 125;
  char* const visible[] = {NULL};
  confine(&(struct confinement){"/", visible, "/work", argv[1]});
  execvp(argv[2], argv + 2);
  return 127;
}

// Waits for good, three calls deep, once it has said so: asleep, or in a loop if it has an argument.
#include <unistd.h>

__attribute__((noinline)) static int innermost(int spins) {
  char byte = 0;
  if (write(1, "!", 1) != 1) return 1;
  for (volatile int turning = spins; turning;) continue;
  return (int)read(0, &byte, 1) + byte;
}

__attribute__((noinline)) int middle(int spins) { return innermost(spins) + 1; }

int main(int count, char** arguments) { return middle(count > 1) + (arguments[0] == 0); }

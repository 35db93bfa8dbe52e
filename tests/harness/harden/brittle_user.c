#include "brittle.h"
#include "scenario.h"

int old_first_of(long number);
__asm__(".symver old_first_of, first_of@BRITTLE_1");

static void own_errors(void) {
  const unsigned char* four = (unsigned char*)at_the_edge(4);
  EXPECT(sum_bytes(four, 4) == 4 * 'a' && sum_bytes(NULL, 0) == 0);
  EXPECT(sum_bytes(four, 5) == -1 && errno == EFAULT);
  EXPECT(spin(-1) == EINVAL && spin(1) == 0);
  EXPECT(divide(1, 0) == -1 && errno == EDOM && divide(6, 2) == 3);
  EXPECT(box_read(NULL) == BRITTLE_INVALID);
}

static void handles(void) {
  box* first = box_open();
  EXPECT(box_read(first) == 7);
  box_close(first);
  EXPECT(box_read(first) == BRITTLE_INVALID);
  box* unseen = box_open_unseen();
  EXPECT(unseen == first && box_read(unseen) == 7);
}

static void versions(void) { EXPECT(first_of(NULL) == -1 && first_of("b") == 'b' && old_first_of(5) == 5); }

static void cannot_report(void) { EXPECT(name_length(NULL) == 0 && name_length("abc") == 3); }

static void guessed(void) { maybe_text(NULL); }

int main(int argc, char** argv) {
  SCENARIO(own_errors);
  SCENARIO(handles);
  SCENARIO(versions);
  SCENARIO(cannot_report);
  SCENARIO(guessed);
  return 2;
}

// Takes its input in the way that its first argument names, and passes it to parse().
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void parse(const unsigned char* text, size_t size);

static void take(const char* text) {
  if (text != NULL) parse((const unsigned char*)text, strlen(text));
}

static void take_file(FILE* file) {
  unsigned char text[64];
  if (file == NULL) exit(2);
  parse(text, fread(text, 1, sizeof text, file));
}

int main(int argc, char** argv) {
  const pid_t self = getpid();
  const char* way = argc > 1 ? argv[argc - 1] : "stdin";
  char line[64];
  if (strcmp(way, "--help") == 0) puts("  -w, --width=N   how wide\n  --fold          fold lines");
  if (strcmp(way, "stdin") == 0) take_file(stdin);
  if (strcmp(way, "named") == 0) take_file(fopen("Settings", "r"));
  if (strcmp(way, "second") == 0 && fgetc(fopen(argv[1], "r")) != EOF) take_file(fopen(argv[2], "r"));
  if (strcmp(way, "argument") == 0) take(argv[1]);
  if (strcmp(way, "variable") == 0) take(getenv("STYLE"));
  while (strcmp(way, "terminal") == 0 && isatty(STDIN_FILENO) && fgets(line, sizeof line, stdin)) take(line);
  if (strcmp(way, "polling") == 0 && getchar() != EOF && fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK) == 0) {
    for (volatile int polls = getchar() == 'p';;) {
      if (polls) (void)!read(STDIN_FILENO, line, 1);
    }
  }
  if (strcmp(way, "options") == 0 && getchar() != EOF && strcmp(argv[1], "--fold") == 0) abort();
  if (strcmp(way, "self") == 0) {
    take_file(stdin);
    if (getpid() != self) abort();
  }
  return 0;
}

// An application of ledger.h. Its first argument names the ways in which it is careless.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"

static const char* flaws;

#ifndef MENDED
#define MENDED 0
#endif

static bool has(const char* flaw) { return !MENDED && strstr(flaws, flaw) != NULL; }

static void check(bool succeeded, const char* step, const char* flaw) {
  if (succeeded || has(flaw)) return;
  fprintf(stderr, "cannot %s\n", step);
  exit(1);
}

int main(int argc, char** argv) {
  flaws = argc > 1 ? argv[1] : "";
  ledger* book = ledger_new();
  check(book != NULL, "start", "ignores_new");
  for (int amount = 1; amount <= 3; ++amount)
    check(ledger_add(book, amount) == LEDGER_OK, "add", "ignores_add");
  if (has("negative"))
    check(ledger_add(book, -1) != LEDGER_OK && ledger_add(book, -2) != LEDGER_OK, "refuse", "negative");
  if (ledger_lock(book) != LEDGER_OK) {
    check(false, "lock", "gives_up");
    return 0;
  }
  check(ledger_save(book, "total") == LEDGER_OK, "save", "ignores_save");
  char* text = strdup(ledger_total(book) > 0 ? "credit" : "none");
  check(text != NULL, "copy", "ignores_strdup");
  printf("%s %d\n", text, ledger_name_length(has("nameless") ? NULL : "a \"b\"\n"));
  free(text);
  ledger_free(book);
  if (has("reuses")) ledger_lock(book);
  return 0;
}

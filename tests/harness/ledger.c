// With -DFAULTY, it breaks three clauses of ledger.toml.
#include "ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAULTY
#define FAULTY 0
#endif

struct ledger {
  int* amounts;
  size_t count;
};

ledger* ledger_new(void) { return calloc(1, sizeof(ledger)); }

void ledger_free(ledger* book) {
  free(book->amounts);
  book->amounts = NULL;
  book->count = 0;
  free(book);
}

enum ledger_status ledger_add(ledger* book, int amount) {
  if (amount == -1 && FAULTY) return LEDGER_BUSY;
  if (amount < 0 && !FAULTY) return LEDGER_BAD_AMOUNT;
  int* more = realloc(book->amounts, (book->count + 1) * sizeof amount);
  if (more == NULL) return LEDGER_NO_MEMORY;
  book->amounts = more;
  more[book->count++] = amount;
  return LEDGER_OK;
}

enum ledger_status ledger_lock(ledger* book) { return book != NULL ? LEDGER_OK : LEDGER_BUSY; }

enum ledger_status ledger_save(const ledger* book, const char* path) {
  FILE* file = fopen(path, "w");
  if (file == NULL) return LEDGER_IO_ERROR;
  const int written = fprintf(file, "%d\n", ledger_total(book));
  return fclose(file) != 0 || written < 0 ? LEDGER_IO_ERROR : LEDGER_OK;
}

int ledger_total(const ledger* book) {
  int total = 0;
  for (size_t i = 0; i < book->count; ++i) total += book->amounts[i];
  return total;
}

int ledger_name_length(const char* name) { return (int)strlen(name) + FAULTY; }

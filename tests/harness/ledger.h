// A small component, for `robust observe` and `robust inject --suite`.
#pragma once

typedef struct ledger ledger;

enum ledger_status { LEDGER_OK, LEDGER_NO_MEMORY, LEDGER_IO_ERROR, LEDGER_BUSY, LEDGER_BAD_AMOUNT };

// Returns a null pointer on failure.
ledger* ledger_new(void);
void ledger_free(ledger* book);

enum ledger_status ledger_add(ledger* book, int amount);
enum ledger_status ledger_lock(ledger* book);
enum ledger_status ledger_save(const ledger* book, const char* path);
int ledger_total(const ledger* book);
int ledger_name_length(const char* name);

// Types the input at a pseudo-terminal, as ptyjig did, and throws away what the program displays.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Returns the program's end.
int open_terminal(const char* keys, size_t size);
// Moves what can be moved without waiting, and says whether that was anything. Typing begins once the
// program waits for it.
bool serve_terminal(bool program_waits);
bool terminal_was_read(void);
// Whether there is a terminal, and the program has read every key.
bool terminal_is_drained(void);
void press_enter(void);
void close_terminal(void);

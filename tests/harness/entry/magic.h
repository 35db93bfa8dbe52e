// A library whose faults lie behind tests that no dictionary's value passes.
#pragma once

#include <stddef.h>

// Each of these crashes on input that starts in one way, and tests for that in another.
int by_bytes(const void* data, size_t size);
int by_loop(const void* data, size_t size);
int by_word(const void* data, size_t size);
int by_long_word(const void* data, size_t size);
int by_memcmp(const void* data, size_t size);
int by_inline_memcmp(const void* data, size_t size);
int by_strncmp(const char* text);
int by_all(const void* data, size_t size);

struct parser;
struct parser* parser_new(void);
// It crashes in two places, aborts in a third, and breaks its contract, each for one kind of record.
int parser_feed(struct parser* parser, const void* data, size_t size);

int sum_of(const void* data, size_t size);  // Right, though it crashes on every undefined call.
int copy_name(const char* text);            // It overruns the heap, which only a sanitizer sees.
int skip_blanks(const char* text);          // It loops on a text that starts with "%%".
int counts_its_calls(const char* text);     // It fails only after a thousand calls in one process.

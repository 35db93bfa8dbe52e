// What a hardening wrapper does about a call that would fail, as ROBUST_HARDEN asks.
#pragma once

#include "wrapper.h"

// Counts and reports the call. False if it is to be made all the same. Async-signal-safe, and keeps errno.
RB_HIDDEN __attribute__((cold)) bool rb_refuses(struct rb_symbol* symbol, const char* clause);

#define REFUSES(clause) rb_refuses(rb_self, clause)

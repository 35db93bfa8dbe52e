// The supervisor's end of the socket to `robust`.
#pragma once

#include <stddef.h>

#include "protocol.h"

// The next message, which stays valid until the next call. Exits once `robust` has closed the socket.
const char* receive_message(size_t* size);

// Adds a record, made of two pieces, to the next message.
void put_record(uint32_t kind, const void* head, size_t head_size, const void* rest, size_t rest_size);
void send_message(void);
void await_byte(void);

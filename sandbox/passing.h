// Passes a descriptor to another process, over a Unix socket. Neither end allocates.
#pragma once

#include "sandbox/descriptor.h"

namespace robust {

int send_descriptor(int socket, int descriptor);  // Negative, with errno set, if it fails.
Descriptor receive_descriptor(int socket);        // Empty if none is waiting.

}  // namespace robust

// Makes a fault real: the error, and what goes with it.
#pragma once

#include "injectors/inject/supervisor/call_reader.h"
#include "injectors/inject/supervisor/process_tree.h"

namespace robust::inject {

// Memory that a call reads or fills: its buffer, or the first part of its vector that is not empty.
struct CallBuffer {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t part = 0;  // Its index in the vector.
};
std::optional<CallBuffer> buffer_of(const ShapedCall& call);

// Whether the call moves two bytes or more, or closes a file with unsynced writes.
bool has_data(const ShapedCall& call, const Touch& touch, bool has_unsynced_writes);

// Whether the fault of a suite's function can be given to this, which the function does.
bool can_strike_within(const Fault& fault, const Touch& touch, bool has_data);

// `size_before_last_write` is that of the file, for a fault that loses data. `flipped` is set once a bit
// has been flipped, so it must outlive the run.
Answer carry_out(const Injection& injection, const ShapedCall& call, const Touch& touch,
                 std::optional<off_t> size_before_last_write, std::string& flipped);

// How a call fails once memory is exhausted.
Answer refuse_memory(const ShapedCall& call);

}  // namespace robust::inject

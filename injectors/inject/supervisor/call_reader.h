// Works out what a reported call is about to do, and to what.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "injectors/inject/supervisor/workspace.h"
#include "sandbox/registers.h"

namespace robust::inject {

// The names of the files in memory that stand for the command's streams.
inline constexpr const char* input_file_name = "robust-stdin";
inline constexpr const char* output_file_name = "robust-stdout";

// A call that copies has two: it reads one file and writes another.
struct Touch {
  Operation operation = Operation::any;
  Medium medium = Medium::none;
  std::string path;
  int descriptor = -1;
  std::string new_path;  // Of a rename.
  bool empties = false;
  bool opens_to_read = false;
  bool opens_to_write = false;
};

// A call with the shape that the model gives it.
struct ShapedCall {
  pid_t thread;
  pid_t process;
  const CallShape& shape;
  const SystemCall& call;

  std::optional<std::uint64_t> argument(ArgumentRole role) const;
};

// A descriptor of another process, sharing its position.
Descriptor borrow_descriptor(pid_t process, int descriptor);

// Empty for a call on the descriptor itself, as fstat is.
std::string absolute_path(const ShapedCall& call, ArgumentRole base_role, ArgumentRole path_role);

// Empty if the call concerns nothing that may be given a fault.
std::vector<Touch> touches_of(const ShapedCall& call, const Workspace& workspace);

}  // namespace robust::inject

#include "targets/faults/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <span>

#include "typevalues/toml_file.h"

namespace robust {
namespace {

// Each in the order of its enumeration.
constexpr std::array operation_names{
    "read",   "write",     "open",      "create", "close", "sync",   "truncate", "allocate",
    "list",   "look_up",   "rename",    "remove", "make",  "malloc", "map",      "grow",
    "fork",   "thread",    "execute",   "pipe",   "wait",  "socket", "bind",     "connect",
    "accept", "configure", "subscribe", "poll",   "call",  "handle", "any"};
constexpr std::array role_names{
    "source",      "sink",       "descriptor",   "base",   "path",       "new_base", "new_path", "buffer",
    "count",       "vector",     "vector_count", "length", "open_flags", "open_how", "at_flags", "map_flags",
    "clone_flags", "clone_args", "break",        "signal", "action",     "other"};
constexpr std::array medium_names{"none", "file", "stdin", "stdout", "pipe", "connection", "socket"};
constexpr std::array effect_names{"fail",          "fill_disk",     "write_part_and_fill_disk",
                                  "transfer_part", "lose_data",     "exhaust_memory",
                                  "disconnect",    "interrupt",     "interrupt_despite_restart",
                                  "zero_argument", "fill_argument", "flip_argument"};
static_assert(operation_names.size() == static_cast<size_t>(Operation::any) + 1);
static_assert(role_names.size() == static_cast<size_t>(ArgumentRole::other) + 1);
static_assert(effect_names.size() == static_cast<size_t>(Effect::flip_argument) + 1);

template <typename Enumeration>
Enumeration named(const std::string& word, std::span<const char* const> names, const char* what,
                  const Toml& place) {
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) {
    place.fail(
        fmt::format("unknown {} \"{}\"{}", what, word, suggestion(word, {names.begin(), names.end()})));
  }
  return static_cast<Enumeration>(found - names.begin());
}

CallShape read_call(const Toml& entry, bool wrapped) {
  entry.allow_only({"does", "arguments"});
  CallShape call{entry.key(), wrapped};
  for (const std::string& role : entry.texts("arguments")) {
    call.arguments.push_back(named<ArgumentRole>(role, role_names, "kind of argument", entry));
  }
  if (position_of(call, ArgumentRole::source)) call.operations.push_back(Operation::read);
  if (position_of(call, ArgumentRole::sink)) call.operations.push_back(Operation::write);
  if (!call.operations.empty()) return call;
  const auto does = named<Operation>(entry.at("does").text(), operation_names, "operation", entry);
  call.operations = {does};
  if (does == Operation::open) call.operations = {does, Operation::create, Operation::look_up};
  if (does == Operation::fork) call.operations = {does, Operation::thread};
  return call;
}

Fault read_fault(const Toml& entry, Operation operation, const std::string& family) {
  if (!entry.is_table()) entry.fail("a fault is a table, such as [read.EIO]");
  entry.allow_only({"on", "effect", "error", "first_use"});
  Fault fault{entry.key(), family, operation};
  for (const std::string& medium : entry.texts("on")) {
    fault.on.push_back(named<Medium>(medium, medium_names, "thing to work on", entry));
  }
  fault.first_use = entry.boolean("first_use");
  fault.effect = named<Effect>(entry.text("effect", "fail"), effect_names, "effect", entry);
  const bool moves_part =
      fault.effect == Effect::transfer_part || fault.effect == Effect::write_part_and_fill_disk;
  if (moves_part && operation != Operation::read && operation != Operation::write)
    entry.fail("only a read or a write can move a part");
  if (fault.effect != Effect::transfer_part && !is_corruption(fault.effect)) {
    const std::string name = entry.text("error", fault.name);
    fault.error = errno_named(name);
    if (fault.error == 0) entry.fail(fmt::format("unknown error \"{}\"", name));
  }
  return fault;
}

std::set<std::filesystem::path> family_files(const std::filesystem::path& folder,
                                             const std::vector<std::string>& families) {
  std::vector<std::string> known{"all"};
  for (const auto& file : toml_files_in(folder)) known.push_back(file.stem());
  std::set<std::filesystem::path> files;
  for (const std::string& family : families) {
    if (family == "all") {
      for (const auto& file : toml_files_in(folder)) files.insert(file);
    } else if (is_users_file(family)) {
      files.insert(family);
    } else if (std::ranges::find(known, family) != known.end()) {
      files.insert(folder / (family + ".toml"));
    } else {
      throw std::runtime_error(
          fmt::format("unknown family of faults \"{}\"{}", family, suggestion(family, known)));
    }
  }
  return files;
}

}  // namespace

std::optional<size_t> position_of(const CallShape& call, ArgumentRole role) {
  const auto found = std::ranges::find(call.arguments, role);
  if (found == call.arguments.end()) return std::nullopt;
  return found - call.arguments.begin();
}

bool applies_to(const Fault& fault, Operation operation, Medium medium) {
  // A new process would inherit a corrupted argument that is put right only in its parent.
  const bool starts = operation == Operation::fork || operation == Operation::thread;
  if (fault.operation == Operation::any ? starts : fault.operation != operation) return false;
  return fault.on.empty() || std::ranges::find(fault.on, medium) != fault.on.end();
}

bool suits_functions(const Fault& fault) {
  return !fault.first_use && !interrupts(fault.effect) && !is_corruption(fault.effect) &&
         fault.operation != Operation::grow;  // It is only how malloc fails.
}

FaultModel load_fault_model(const std::filesystem::path& folder, const std::vector<std::string>& families) {
  FaultModel model;
  const Toml calls = Toml::read(folder / "calls.toml");
  calls.allow_only({"system", "wrapped"});
  for (const Toml& entry : calls.items("system")) model.calls.push_back(read_call(entry, false));
  for (const Toml& entry : calls.items("wrapped")) model.calls.push_back(read_call(entry, true));
  for (const auto& file : family_files(folder / "families", families)) {
    for (const Toml& group : Toml::read(file).items()) {
      const auto operation = named<Operation>(group.key(), operation_names, "operation", group);
      for (const Toml& entry : group.items())
        model.faults.push_back(read_fault(entry, operation, file.stem()));
    }
  }
  return model;
}

FaultModel without_idle_calls(FaultModel model) {
  std::set<Operation> wanted{Operation::read,   Operation::write,  Operation::create,  Operation::truncate,
                             Operation::rename, Operation::remove, Operation::execute, Operation::call};
  for (const Fault& fault : model.faults) {
    wanted.insert(fault.operation);
    if (interrupts(fault.effect)) wanted.insert(Operation::handle);
  }
  // A reproducer needs the files that were looked at, and a listing needs them in the same order each time.
  wanted.insert({Operation::look_up, Operation::list});
  std::erase_if(model.calls, [&](const CallShape& call) {
    if (!call.wrapped && wanted.contains(Operation::any)) return false;
    return std::ranges::none_of(call.operations, [&](Operation does) { return wanted.contains(does); });
  });
  return model;
}

std::vector<std::string> load_caches(const std::filesystem::path& folder) {
  return Toml::read(folder / "outputs.toml").texts("caches");
}

int errno_named(std::string_view name) {
  constexpr int highest_error = 255;
  for (int error = 1; error <= highest_error; ++error) {
    const char* known = strerrorname_np(error);
    if (known != nullptr && name == known) return error;
  }
  return 0;
}

std::string_view name_of(Operation operation) { return operation_names.at(static_cast<size_t>(operation)); }
std::string_view name_of(Medium medium) { return medium_names.at(static_cast<size_t>(medium)); }

}  // namespace robust

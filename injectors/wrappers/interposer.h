// Writes and builds a shared object that stands in for a library's functions, under all their names and
// versions. What it does in each is the caller's matter.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "injectors/calls/toolchain.h"
#include "injectors/wrappers/prototype.h"
#include "injectors/wrappers/symbol_names.h"
#include "sandbox/tool.h"
#include "targets/contract.h"

namespace robust {

// The C of one wrapper. Its arguments are `arg1`, `arg2`...; a variadic one has the others in `va_list rest`.
// `rb_self` points to its `struct rb_symbol`, and RB_CALLER is the address that it returns to.
struct WrapperBody {
  std::string before;  // Statements. They may `return`, and the function is then not called.
  // Statements that see `result`, `errno_after` and what `before` declared; errno is restored after them.
  // A variadic function is reached by a jump, with the caller's stack, so there they do not run.
  std::string after;
  bool only_watches = false;  // It checks nothing, so its calls are left out of any count.
};

struct WrapperLibrary {
  std::string title;                           // For the comment at the top.
  std::vector<std::filesystem::path> runtime;  // Each .h is included, and each .c is compiled in.
  std::string prelude;                         // C that precedes the wrappers.
  std::map<std::string, WrapperBody> bodies;   // By function.
  bool optimised = true;                       // That makes the compiler take several times as long.
};

// The .h and the .c file of each name.
std::vector<std::filesystem::path> runtime_files(const std::filesystem::path& folder,
                                                 const std::vector<std::string>& names);

// The name by which a contract's `call` reaches its function.
std::string callee_of(const Contract& contract);

class Interposer {
 public:
  // Asks the compiler for the prototypes, and the libraries for their symbols. `others` names functions of
  // the C library that have no contract here. The contracts and the support must outlive it.
  Interposer(std::span<const Contract> contracts, const Support& support, Toolchain toolchain,
             std::filesystem::path data, const std::vector<std::string>& others = {});

  std::string why_unwrappable(const std::string& function) const;  // "" if it can be wrapped.
  const Prototype& prototype(const std::string& function) const;   // Of one that can.
  const std::vector<std::filesystem::path>& libraries() const { return libraries_; }
  const Support& support() const { return support_; }
  const SymbolNames& names() const { return names_; }

  // Writes `output`, and its source beside it, ending in .c and .map. A wrapper that does not compile is
  // left out; those are returned, each with the compiler's message.
  using LeftOut = std::map<std::string, std::string>;
  LeftOut build(const WrapperLibrary& library, const std::filesystem::path& output) const;

 private:
  struct Source {
    std::string text;
    std::string script;
    std::map<size_t, std::string> functions;  // By their first lines.
  };

  Exports find_libraries(const std::set<std::string>& named, const std::filesystem::path& folder);
  std::string includes(const std::set<std::string>& more) const;
  Source source(const WrapperLibrary& library, const LeftOut& left_out) const;
  std::vector<std::string> build_words(const WrapperLibrary& library, const std::filesystem::path& stem,
                                       const std::filesystem::path& output) const;
  std::vector<std::string> command(const std::vector<std::string>& words) const;
  ToolOutput run(const std::vector<std::string>& words, const std::filesystem::path& folder) const;
  [[noreturn]] void fail(std::string_view step, const ToolOutput& output) const;

  const Support& support_;
  Toolchain toolchain_;
  std::filesystem::path data_;
  SymbolNames names_;
  std::set<std::string> headers_;
  std::vector<std::string> first_headers_;
  std::vector<std::string> link_words_;
  std::vector<std::filesystem::path> libraries_;
  std::map<std::string, std::vector<Entry>> entries_;  // By function. The first is the tested one.
  std::map<std::string, std::string> unwrappable_;
};

}  // namespace robust

#include "injectors/calls/runner_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <stdexcept>

#include "injectors/calls/diagnostics.h"
#include "sandbox/files.h"
#include "sandbox/tool.h"
#include "targets/condition_walk.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using LeftOut = std::map<std::string, std::string>;

Words operator+(Words first, const Words& second) {
  append(first, second);
  return first;
}

// A compiler names an undeclared function only at its first use, and a constant once in each function.
bool also_lacks(const Piece& piece, const std::string& name) {
  if (name.empty() || piece.key.empty() || piece.text.find(name) == std::string::npos ||
      piece.text.find("#if") != std::string::npos) {
    return false;
  }
  const bool is_constant =
      name.size() > 3 && std::ranges::none_of(name, [](char letter) { return letter >= 'a'; });
  return std::ranges::any_of(c_names(piece.text), [&](const CName& used) {
    return used.text == name && (used.called || is_constant);
  });
}

std::string lack_key(const std::string& piece, const std::string& name) { return piece + " lacks " + name; }

class Builder {
 public:
  Builder(const Toolchain& toolchain, fs::path core, fs::path folder)
      : toolchain_(toolchain), core_(std::move(core)), folder_(std::move(folder)) {}

  void compile_core() {
    std::string unity;
    for (const fs::path& file : files_in(core_, ".c"))
      unity += fmt::format("#include \"{}\"\n", file.filename().string());
    const ToolOutput compiled =
        compile("core", unity, {"-O2", "-ffreestanding", "-fno-stack-protector", "-fvisibility=hidden"});
    if (compiled.status != 0) fail("compile", compiled);
  }

  // Leaves out the pieces that have errors, and tries again.
  void compile_generated(const std::string& name, const SourceFile& file) {
    LeftOut left_out;
    while (true) {
      std::string text;
      std::map<size_t, const Piece*> by_line;
      size_t line = 1;
      for (const Piece& piece : file) {
        if (left_out.contains(piece.key) || left_out.contains(piece.owner)) continue;
        by_line[line] = &piece;
        line += static_cast<size_t>(std::ranges::count(piece.text, '\n'));
        text += piece.text;
      }
      const ToolOutput compiled = compile(name, text, generated_flags);
      if (compiled.status == 0) break;
      const size_t known = left_out.size();
      for (const CompileError& error : compile_errors(compiled.err, name + ".c")) {
        if (error.line != 0)
          blame(*std::prev(by_line.upper_bound(error.line))->second, error, file, left_out);
      }
      if (left_out.size() == known) fail("compile", compiled);
    }
    const std::scoped_lock lock(mutex_);
    built_.left_out.merge(left_out);
  }

  BuiltRunner link(std::set<std::string> libraries) {
    Words unavailable;
    while (true) {
      Words words = Words{"-pie", "-o", "runner", "-Wl,-z,now", "-Wl,--dependency-file=runner.d"} +
                    Words(objects_.begin(), objects_.end()) + unavailable + toolchain_.ldflags;
      for (const std::string& library : libraries) words = words + link_words(library);
      const ToolOutput linked = run(words);
      if (linked.status == 0) break;
      bool learned = false;
      for (const std::string& library : libraries_not_found(linked.err)) {
        learned |= libraries.erase(library) > 0;
        built_.left_out[library_key(library)] = "there is no lib" + library;
      }
      for (const std::string& symbol : learned ? std::set<std::string>{} : undefined_symbols(linked.err)) {
        const std::string binding = fmt::format("-Wl,--defsym={}=rb_unavailable", symbol);
        if (std::ranges::count(unavailable, binding) > 0 || !is_c_name(symbol)) continue;
        learned = true;
        unavailable.push_back(binding);
        built_.left_out.try_emplace(function_key(symbol), "no library defines it");
      }
      if (!learned) fail("link", linked);
    }
    note_inputs("runner");
    built_.program = folder_ / "runner";
    return std::move(built_);
  }

 private:
  static inline const Words generated_flags{"-O1",
                                            "-fno-builtin",
                                            "-fcommon",
                                            "-frounding-math",
                                            "-fwrapv",
                                            "-fno-strict-aliasing",
                                            "-Wno-deprecated-declarations",
                                            "-Werror=implicit-function-declaration",
                                            "-Werror=implicit-int",
                                            "-Werror=int-conversion",
                                            "-Wno-incompatible-pointer-types"};

  static void blame(const Piece& piece, const CompileError& error, const SourceFile& file,
                    LeftOut& left_out) {
    if (piece.key.empty()) return;
    for (const Piece& other : file) {
      if (&other != &piece && !also_lacks(other, error.undeclared)) continue;
      left_out.try_emplace(other.key, error.message);
      if (other.owner == function_key(error.undeclared))
        left_out.try_emplace(other.owner, "its header does not declare it");
      if (!error.undeclared.empty())
        left_out.try_emplace(lack_key(other.key, error.undeclared), "no header declares it");
    }
  }

  // The compiler's own temporary files go into the folder too, and its messages are in plain English.
  ToolOutput run(const Words& words) const {
    return run_tool(Words{"env", "LC_ALL=C", "TMPDIR=" + folder_.string()} + toolchain_.compiler +
                        toolchain_.cflags + words,
                    folder_);
  }

  ToolOutput compile(const std::string& name, const std::string& text, const Words& flags) {
    write_file(folder_ / (name + ".c"), text);
    ToolOutput compiled = run(Words{"-c", name + ".c", "-MD", "-pipe", "-fPIE", "-D_GNU_SOURCE",
                                    "-U_FORTIFY_SOURCE", "-iquote", core_} +
                              flags);
    if (compiled.status == 0) {
      const std::scoped_lock lock(mutex_);
      objects_.insert(name + ".o");
      note_inputs(name);
    }
    return compiled;
  }

  void note_inputs(const std::string& name) {
    for (const std::string& input : prerequisites(read_file(folder_ / (name + ".d")))) {
      if (input.starts_with('/') && !input.starts_with(core_.string())) built_.inputs.insert(input);
    }
  }

  [[noreturn]] void fail(std::string_view step, const ToolOutput& output) const {
    throw std::runtime_error(fmt::format("{} cannot {} the runner: {}", toolchain_.compiler[0], step,
                                         first_complaint(output.err)));
  }

  const Toolchain& toolchain_;
  fs::path core_;
  fs::path folder_;
  std::mutex mutex_;
  std::set<std::string> objects_;
  BuiltRunner built_;
};

bool uses_fact(const Condition& condition, const Type& type, size_t fact) {
  return any_term(condition, [&](const Term& term) {
    return term.form == Term::Form::fact && term.operands[0]->type == &type && term.number == fact;
  });
}

}  // namespace

std::string BuiltRunner::why_left_out(const std::string& key) const {
  const auto found = left_out.find(key);
  return found == left_out.end() ? "" : found->second;
}

std::string BuiltRunner::why_missing(const Contract& contract) const {
  if (std::string why = why_left_out(header_key(contract.header)); !why.empty())
    return why.substr(why.starts_with("#error ") ? 7 : 0);
  for (const std::string& callee : contract.callees) {
    for (const std::string& key : {lack_key(key_of(contract), callee), function_key(callee)}) {
      if (const std::string why = why_left_out(key); !why.empty())
        return fmt::format("it calls {}: {}", callee, why);
    }
  }
  return why_left_out(function_key(contract.function));
}

std::string BuiltRunner::why_unusable(const Contract& contract) const {
  const auto fault = [&](const std::string& key, const std::string& place) {
    const std::string why = why_left_out(key);
    return why.empty()
               ? why
               : fmt::format("{} does not compile ({}): {}", key, fs::path(place).filename().string(), why);
  };
  for (const Parameter& parameter : contract.parameters) {
    const Type& type = *parameter.type;
    if (std::string why = fault(key_of(type), type.place); !why.empty()) return why;
    for (size_t i = 0; i < type.facts.size(); ++i) {
      const std::string why = fault(key_of(type, type.facts[i]), type.facts[i].place);
      const auto uses_it = [&](const Clause& clause) {
        return uses_fact(clause.when, type, i) || uses_fact(clause.that, type, i);
      };
      if (!why.empty() && std::ranges::any_of(contract.clauses, uses_it)) return why;
    }
  }
  return fault(key_of(contract), contract.place);
}

BuiltRunner build_runner(std::span<const Contract> contracts, const Support& support,
                         const Toolchain& toolchain, const fs::path& core, const fs::path& folder,
                         unsigned jobs, const Building& building) {
  Support plain;
  plain.load(core / "plain.h");
  plain.load(core / "overrides.h");
  RunnerSource source = runner_source(contracts, support, plain);
  Builder builder(toolchain, core, folder);
  const size_t all = source.files.size() + 2;  // With the core, and the program.
  size_t made = 0;
  std::mutex counting;
  building(made, all);
  std::atomic<size_t> next = 0;
  const auto compile_some = [&] {
    for (size_t i = 0; (i = next++) <= source.files.size();) {
      if (i == source.files.size()) {
        builder.compile_core();
      } else {
        builder.compile_generated(fmt::format("cases{}", i), source.files[i]);
      }
      const std::scoped_lock lock(counting);
      building(++made, all);
    }
  };
  std::vector<std::future<void>> compilers;
  compilers.reserve(jobs);
  for (unsigned i = 0; i < jobs; ++i) compilers.push_back(std::async(std::launch::async, compile_some));
  for (std::future<void>& compiler : compilers) compiler.get();

  std::set<std::string> libraries(usual_libraries.begin(), usual_libraries.end());
  for (const Contract& contract : contracts)
    libraries.insert(contract.libraries.begin(), contract.libraries.end());
  BuiltRunner built = builder.link(libraries);
  building(all, all);
  built.index = std::move(source.index);
  return built;
}

}  // namespace robust

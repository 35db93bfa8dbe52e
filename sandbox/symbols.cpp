#include "sandbox/symbols.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>

#include "sandbox/descriptor.h"
#include "sandbox/elf_file.h"
#include "sandbox/process_view.h"
#include "sandbox/registers.h"
#include "sandbox/system_root.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Session = std::unique_ptr<Dwfl, decltype(&dwfl_end)>;

std::string demangled(std::string name) {
  name.erase(std::min(name.find('@'), name.size()));  // A symbol's version.
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&free)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), free);
  return plain ? plain.get() : name;
}

int no_debuginfo(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

// One file's symbols. Reading debugging information is slow, so each file is read once.
class Module {
 public:
  Module(const fs::path& file, bool with_debug_file)
      : routines_(read_elf(file).value_or(ElfFile{}).routines) {
    // Unlike dwfl_standard_find_debuginfo, this never asks a debuginfod server.
    static const Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Callbacks bare{.find_debuginfo = no_debuginfo};
    session_.reset(dwfl_begin(with_debug_file ? &callbacks : &bare));
    Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (input) module_ = dwfl_report_elf(session_.get(), "", file.c_str(), input.get(), 0, true);
    if (module_ != nullptr) input.release();
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const CodePlace& place(std::uint64_t offset) {
    const auto [known, is_new] = places_.try_emplace(offset, CodePlace{.offset = offset});
    if (is_new && module_ != nullptr) describe(known->second);
    return known->second;
  }

 private:
  void describe(CodePlace& place) const {
    const auto after = std::ranges::upper_bound(routines_, place.offset);
    if (after != routines_.begin()) place.routine = *std::prev(after);
    GElf_Off within = 0;
    GElf_Sym symbol;
    const char* name =
        dwfl_module_addrinfo(module_, place.offset, &within, &symbol, nullptr, nullptr, nullptr);
    // Otherwise it is only the nearest name before a function that has none.
    if (name != nullptr && within < symbol.st_size) {
      place.function = demangled(name);
      place.routine = place.offset - within;
    }
    int line = 0;
    const char* source =
        dwfl_lineinfo(dwfl_module_getsrc(module_, place.offset), nullptr, &line, nullptr, nullptr, nullptr);
    if (source != nullptr) place.source = fmt::format("{}:{}", fs::path(source).filename().string(), line);
  }

  Session session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::vector<std::uint64_t> routines_;
  std::map<std::uint64_t, CodePlace> places_;
};

// A live process's modules, whose files are opened as it would see them.
class Process {
 public:
  explicit Process(pid_t thread, bool (*is_dull)(std::string_view) = nullptr)
      : thread_(thread),
        is_dull_(is_dull),
        root_(open(fmt::format("/proc/{}/root", thread).c_str(), O_PATH | O_CLOEXEC)) {
    static const Dwfl_Callbacks callbacks{.find_elf = find_elf, .find_debuginfo = no_debuginfo};
    session_.reset(dwfl_begin(&callbacks));
    dwfl_linux_proc_report(session_.get(), thread);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    const auto adopt = [](Dwfl_Module*, void** owner, const char*, Dwarf_Addr, void* self) {
      *owner = self;
      return int{DWARF_CB_OK};
    };
    dwfl_getmodules(session_.get(), adopt, this, 0);
  }
  Process(const Process&) = delete;

  CodePlace place_of(std::uint64_t address) const {
    Dwfl_Module* module = dwfl_addrmodule(session_.get(), address);
    Dwarf_Addr start = 0, end = 0, bias = 0;
    const char* name = dwfl_module_info(module, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
    if (name == nullptr || name[0] != '/' || address < start || address >= end) return {.offset = address};
    const Descriptor file = open_module(name);
    if (!file || dwfl_module_getelf(module, &bias) == nullptr) return {name, address - start};
    const bool is_dull = is_dull_ != nullptr && is_dull_(fs::path(name).filename().native());
    CodePlace place = find_place(fmt::format("/proc/self/fd/{}", file.get()), address - bias, !is_dull);
    place.module = name;
    return place;
  }

  // `registers` are numbered from `first`.
  std::vector<CodePlace> unwind(std::uint64_t instruction, int first,
                                std::span<const std::uint64_t> registers, size_t depth) {
    start_ = {instruction, first, registers};
    static const Dwfl_Thread_Callbacks callbacks{
        .next_thread = only_thread, .memory_read = read_word, .set_initial_registers = set_registers};
    return dwfl_attach_state(session_.get(), nullptr, thread_, &callbacks, this) ? walk(depth)
                                                                                 : std::vector<CodePlace>{};
  }

  std::vector<CodePlace> unwind_traced(size_t depth) {
    return dwfl_linux_proc_attach(session_.get(), thread_, true) == 0 ? walk(depth)
                                                                      : std::vector<CodePlace>{};
  }

 private:
  Descriptor open_module(const char* name) const {
    return open_in_root(root_.get(), name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  }

  std::vector<CodePlace> walk(size_t depth) const {
    struct Walk {
      size_t depth;
      std::vector<std::uint64_t> addresses;
    } found{depth, {}};
    const auto step = [](Dwfl_Frame* frame, void* argument) -> int {
      Walk& so_far = *static_cast<Walk*>(argument);
      Dwarf_Addr address = 0;
      bool is_exact = false;
      if (so_far.addresses.size() == so_far.depth || !dwfl_frame_pc(frame, &address, &is_exact)) {
        return DWARF_CB_ABORT;
      }
      so_far.addresses.push_back(is_exact ? address : address - 1);
      return DWARF_CB_OK;
    };
    dwfl_getthread_frames(session_.get(), thread_, step, &found);
    std::vector<CodePlace> stack;
    stack.reserve(found.addresses.size());
    for (const std::uint64_t address : found.addresses) stack.push_back(place_of(address));
    return stack;
  }

  static int find_elf(Dwfl_Module* module, void** owner, const char* name, Dwarf_Addr base, char** file,
                      Elf** elf) {
    if (name[0] != '/') return dwfl_linux_proc_find_elf(module, owner, name, base, file, elf);  // The vDSO.
    return static_cast<Process*>(*owner)->open_module(name).release();
  }

  static pid_t only_thread(Dwfl*, void* self, void** previous) {
    return std::exchange(*previous, self) == nullptr ? static_cast<Process*>(self)->thread_ : 0;
  }

  static bool read_word(Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* self) {
    const auto bytes = std::as_writable_bytes(std::span(word, 1));
    return read_memory(static_cast<Process*>(self)->thread_, address, bytes) == bytes.size();
  }

  static bool set_registers(Dwfl_Thread* thread, void* self) {
    const auto& [instruction, first, registers] = static_cast<Process*>(self)->start_;
    dwfl_thread_state_register_pc(thread, instruction);
    return dwfl_thread_state_registers(thread, first, static_cast<unsigned>(registers.size()),
                                       registers.data());
  }

  pid_t thread_;
  bool (*is_dull_)(std::string_view);
  Descriptor root_;
  Session session_{nullptr, dwfl_end};
  std::tuple<std::uint64_t, int, std::span<const std::uint64_t>> start_;
};

std::vector<CodePlace> stack_of_sleeper(pid_t thread, size_t depth) {
  // The file ends with the stack pointer and the program counter, or says "running".
  std::ifstream file(fmt::format("/proc/{}/syscall", thread));
  const std::vector<std::string> words{std::istream_iterator<std::string>(file), {}};
  if (words.size() < 3) return {};
  const std::uint64_t stack = std::stoull(words[words.size() - 2], nullptr, 16);
  return Process(thread).unwind(std::stoull(words.back(), nullptr, 16), dwarf_stack_register, {&stack, 1},
                                depth);
}

}  // namespace

CodePlace find_place(const fs::path& module, std::uint64_t offset, bool with_debug_file) {
  static std::mutex guard;
  static std::map<std::string, Module> modules;
  constexpr size_t most_kept = 64;  // Each holds a descriptor.

  // Not the device: each sandbox mounts the same file anew.
  struct stat file{};
  if (stat(module.c_str(), &file) != 0) return {module, offset};
  const std::string key = fmt::format("{} {} {} {} {}", with_debug_file, file.st_ino, file.st_size,
                                      file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  const std::lock_guard lock(guard);
  if (modules.size() >= most_kept && !modules.contains(key)) modules.clear();
  CodePlace place = modules.try_emplace(key, module, with_debug_file).first->second.place(offset);
  place.module = module;
  return place;
}

std::vector<CodePlace> find_places(pid_t thread, std::span<const std::uint64_t> addresses) {
  const Process process(thread);
  std::vector<CodePlace> places;
  for (const std::uint64_t address : addresses) places.push_back(process.place_of(address));
  return places;
}

std::vector<CodePlace> stack_of(pid_t thread, size_t depth) {
  unsigned long ignored = 0;
  const bool is_stopped = ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &ignored) == 0;
  return is_stopped ? Process(thread).unwind_traced(depth) : stack_of_sleeper(thread, depth);
}

std::vector<CodePlace> stack_of(pid_t thread, bool (*is_dull)(std::string_view)) {
  return Process(thread, is_dull).unwind_traced(32);
}

std::vector<CodePlace> sample_stack(pid_t thread, size_t depth) {
  if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0) return stack_of(thread, depth);
  ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  int status = 0;
  if (waitpid(thread, &status, __WALL) != thread || !WIFSTOPPED(status)) return {};
  std::vector<CodePlace> stack = stack_of(thread, depth);
  const long signal = status >> 16 == 0 ? WSTOPSIG(status) : 0;  // One that came first is still owed.
  // If it was killed meanwhile, its parent learns of that only once we have.
  if (ptrace(PTRACE_DETACH, thread, nullptr, signal) != 0) waitpid(thread, nullptr, __WALL);
  return stack;
}

std::vector<CodePlace> stack_from(pid_t thread, std::uint64_t instruction,
                                  std::span<const std::uint64_t> registers, size_t depth) {
  return Process(thread).unwind(instruction, 0, registers, depth);
}

}  // namespace robust

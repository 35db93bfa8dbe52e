#include "injectors/fuzz/code_map.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "sandbox/files.h"
#include "typevalues/streams/tokens.h"

namespace robust {
namespace {

struct Section {
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::string_view bytes;
};

std::map<std::string, Section> sections_of(Elf* elf, std::string_view file) {
  std::map<std::string, Section> sections;
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    const char* name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (name == nullptr || header.sh_type == SHT_NOBITS || header.sh_offset > file.size()) continue;
    sections[name] = {header.sh_addr, header.sh_offset, file.substr(header.sh_offset, header.sh_size)};
  }
  return sections;
}

// Stripping keeps the unwinding tables. They give each function's extent, and leave out the data that
// hand-written code keeps between functions, which a breakpoint would damage.
std::vector<Routine> routines_of(const Section& text, const Section& frames) {
  struct Entry {
    std::uint32_t length;
    std::uint32_t common_entry;  // 0 if this is one.
    std::int32_t start;          // From this field. Another encoding gives no address within the text.
    std::uint32_t size;
  } entry{};
  std::vector<Routine> routines;
  for (size_t at = 0; at + sizeof entry <= frames.bytes.size(); at += sizeof entry.length + entry.length) {
    std::memcpy(&entry, &frames.bytes[at], sizeof entry);
    const std::uint64_t within =
        frames.address + at + offsetof(Entry, start) + static_cast<std::uint64_t>(entry.start) - text.address;
    if (entry.common_entry == 0 || entry.length < 12 || within + entry.size > text.bytes.size() ||
        within >= text.bytes.size()) {
      continue;
    }
    routines.push_back(
        {static_cast<std::uint32_t>(text.offset + within), text.bytes.substr(within, entry.size)});
  }
  size_t described = 0;
  for (const Routine& routine : routines) described += routine.code.size();
  // Built without tables, a program has them only for its start-up code.
  if (described < text.bytes.size() / 4) return {{static_cast<std::uint32_t>(text.offset), text.bytes}};
  return routines;
}

// One test of several words shows no progress until all are right. They may overlap.
std::string joined(const std::string& first, const std::string& second) {
  size_t overlap = std::min(first.size(), second.size()) - 1;
  while (!first.ends_with(std::string_view(second).substr(0, overlap))) --overlap;
  return first + second.substr(overlap);
}

std::vector<Clue> clues_in(const Decoded& decoded, const Section& text, const Section& strings) {
  constexpr std::uint32_t nearby = 24;
  std::vector<Clue> clues;
  Clue last;
  for (auto [offset, constant] : decoded.constants) {
    // A negative byte is compared as a wider number.
    if ((constant | 0x7f) == UINT32_MAX || (constant | 0x7f) == UINT64_MAX) constant &= 0xff;
    const size_t width = constant >> 32 != 0 ? 8 : constant >> 16 != 0 ? 4 : constant >> 8 != 0 ? 2 : 1;
    const std::string bytes(reinterpret_cast<const char*>(&constant), width);
    clues.push_back({offset, bytes});
    if (offset - last.offset <= nearby && last.bytes.size() + width > 4 && !last.bytes.empty())
      clues.push_back({last.offset, joined(last.bytes, bytes)});
    last = {offset, bytes};
    if (width == 1) continue;
    clues.push_back({offset, {bytes.rbegin(), bytes.rend()}});
    clues.push_back({offset, std::to_string(constant)});
  }
  for (const auto& [offset, address] : decoded.addresses) {
    const std::uint64_t within = address + text.address - text.offset - strings.address;
    const std::string_view rest = within < strings.bytes.size() ? strings.bytes.substr(within, 64) : "";
    std::vector<std::string> tokens = tokens_in(rest.substr(0, rest.find('\0') + 1));
    // A magic number need be no text, and need have no end. A message is of no use.
    const std::string_view start = rest.substr(0, 16);
    if (tokens.empty() && !start.empty() && std::ranges::count(start, ' ') < 2) tokens.emplace_back(start);
    for (std::string& token : tokens) clues.push_back({offset, std::move(token)});
  }
  std::ranges::stable_sort(clues, {}, &Clue::offset);
  return clues;
}

}  // namespace

bool is_named_by(const std::vector<std::string>& starts, const std::filesystem::path& module) {
  return std::ranges::any_of(starts, [&](const std::filesystem::path& start) {
    return module.filename().string().starts_with(start.filename().string());
  });
}

CodeMap read_code_map(const std::filesystem::path& module, bool find_blocks) {
  std::string file = read_file(module);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(file.data(), file.size()), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr || file.size() > UINT32_MAX) return {};
  std::map<std::string, Section> sections = sections_of(elf.get(), file);
  CodeMap map{.tokens = tokens_in(std::string(sections[".rodata"].bytes).append(sections[".data"].bytes))};
  if (!find_blocks) return map;

  const std::vector<Routine> routines = routines_of(sections[".text"], sections[".eh_frame"]);
  Decoded decoded{.is_instruction = std::vector<bool>(file.size())};
  if (header.e_machine == EM_X86_64) decode_x86_64(routines, decoded);
  if (header.e_machine == EM_AARCH64) decode_aarch64(routines, decoded);
  std::erase_if(decoded.leaders, [&](std::uint32_t offset) {
    return offset >= file.size() || !decoded.is_instruction[offset];
  });
  std::ranges::sort(decoded.leaders);
  std::ranges::unique_copy(decoded.leaders, std::back_inserter(map.blocks));
  map.clues = clues_in(decoded, sections[".text"], sections[".rodata"]);
  return map;
}

}  // namespace robust

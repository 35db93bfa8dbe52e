#include "sandbox/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>

#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "sandbox/descriptor.h"

namespace robust {
namespace {

// Goes by the program headers, as the loader does: sections may have been stripped.
class Image {
 public:
  explicit Image(Elf* elf) : elf_(elf) {
    size_t size = 0;
    if (const char* start = elf_rawfile(elf, &size)) bytes_ = {start, size};
    GElf_Phdr segment;
    while (gelf_getphdr(elf, static_cast<int>(segments_.size()), &segment) != nullptr) {
      segments_.push_back(segment);
    }
  }

  const GElf_Phdr* segment(unsigned type) const {
    for (const GElf_Phdr& each : segments_) {
      if (each.p_type == type) return &each;
    }
    return nullptr;
  }

  // From `address` to the end of its segment.
  std::string_view at(std::uint64_t address) const {
    for (const GElf_Phdr& each : segments_) {
      const std::uint64_t within = address - each.p_vaddr;
      if (each.p_type == PT_LOAD && within < each.p_filesz && each.p_offset + within < bytes_.size()) {
        return bytes_.substr(each.p_offset + within, each.p_filesz - within);
      }
    }
    return {};
  }

  std::string text_at(std::uint64_t address) const {
    const std::string_view rest = at(address);
    return std::string(rest.substr(0, rest.find('\0')));
  }

  std::vector<GElf_Dyn> dynamic() const {
    std::vector<GElf_Dyn> entries;
    const GElf_Phdr* table = segment(PT_DYNAMIC);
    if (table == nullptr) return entries;
    Elf_Data* data =
        elf_getdata_rawchunk(elf_, static_cast<off_t>(table->p_offset), table->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    while (gelf_getdyn(data, static_cast<int>(entries.size()), &entry) != nullptr && entry.d_tag != DT_NULL) {
      entries.push_back(entry);
    }
    return entries;
  }

 private:
  Elf* elf_;
  std::string_view bytes_;
  std::vector<GElf_Phdr> segments_;
};

void read_dependencies(const Image& image, ElfFile& file) {
  if (const GElf_Phdr* name = image.segment(PT_INTERP)) file.interpreter = image.text_at(name->p_vaddr);
  const std::vector<GElf_Dyn> entries = image.dynamic();
  std::uint64_t strings = 0;
  for (const GElf_Dyn& entry : entries) {
    if (entry.d_tag == DT_STRTAB) strings = entry.d_un.d_ptr;
  }
  for (const GElf_Dyn& entry : entries) {
    const auto text = [&] { return image.text_at(strings + entry.d_un.d_val); };
    if (entry.d_tag == DT_NEEDED) file.needed.push_back(text());
    if (entry.d_tag == DT_SONAME) file.soname = text();
    if (entry.d_tag == DT_RPATH) file.rpath = text();
    if (entry.d_tag == DT_RUNPATH) file.runpath = text();
  }
}

// The search table of .eh_frame_hdr, in the one encoding that linkers write.
std::vector<std::uint64_t> read_routines(const Image& image) {
  struct Header {
    std::uint8_t version, pointer_encoding, count_encoding, table_encoding;
    std::int32_t frames;
    std::uint32_t count;
  } header{};
  struct Row {
    std::int32_t start, description;
  } row{};
  const GElf_Phdr* segment = image.segment(PT_GNU_EH_FRAME);
  std::string_view table = segment != nullptr ? image.at(segment->p_vaddr) : "";
  if (table.size() < sizeof header) return {};
  std::memcpy(&header, table.data(), sizeof header);
  if (header.count_encoding != DW_EH_PE_udata4 ||
      header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
    return {};
  }
  std::vector<std::uint64_t> starts;
  for (table.remove_prefix(sizeof header); starts.size() < header.count && table.size() >= sizeof row;
       table.remove_prefix(sizeof row)) {
    std::memcpy(&row, table.data(), sizeof row);
    starts.push_back(segment->p_vaddr + static_cast<std::uint64_t>(std::int64_t{row.start}));
  }
  return starts;
}

std::string read_build_id(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
  std::string text;
  for (ssize_t i = 0; i < size; ++i)
    text += fmt::format("{:02x}", static_cast<const std::uint8_t*>(bytes)[i]);
  return text;
}

}  // namespace

std::optional<ElfFile> read_elf(const std::filesystem::path& path) {
  [[maybe_unused]] static const unsigned started = elf_version(EV_CURRENT);
  const Descriptor input(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!input) return std::nullopt;
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(input.get(), ELF_C_READ_MMAP, nullptr),
                                                     elf_end);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) return std::nullopt;
  const Image image(elf.get());
  ElfFile file{
      .machine = header.e_machine, .build_id = read_build_id(elf.get()), .routines = read_routines(image)};
  read_dependencies(image, file);
  return file;
}

std::string build_id(const std::filesystem::path& path) {
  return read_elf(path).value_or(ElfFile{}).build_id;
}

}  // namespace robust

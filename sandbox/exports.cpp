#include "sandbox/exports.h"

#include <fcntl.h>
#include <gelf.h>

#include <map>
#include <memory>

#include "sandbox/descriptor.h"

namespace robust {
namespace {

struct Section {
  Elf_Data* data = nullptr;
  size_t strings = 0;
};

// A linker goes by the sections too, so a library that can be tested has them.
Section section_of(Elf* elf, unsigned type) {
  GElf_Shdr header;
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf, each)) != nullptr;) {
    if (gelf_getshdr(each, &header) != nullptr && header.sh_type == type)
      return {elf_getdata(each, nullptr), header.sh_link};
  }
  return {};
}

std::string text_at(Elf* elf, const Section& section, size_t offset) {
  const char* text = elf_strptr(elf, section.strings, offset);
  return text != nullptr ? text : "";
}

std::map<unsigned, std::string> version_names(Elf* elf) {
  const Section section = section_of(elf, SHT_GNU_verdef);
  std::map<unsigned, std::string> names;
  GElf_Verdef version;
  GElf_Verdaux name;
  for (int at = 0; gelf_getverdef(section.data, at, &version) != nullptr;) {
    if ((version.vd_flags & VER_FLG_BASE) == 0 &&
        gelf_getverdaux(section.data, at + static_cast<int>(version.vd_aux), &name) != nullptr) {
      names[version.vd_ndx] = text_at(elf, section, name.vda_name);
    }
    if (version.vd_next == 0 || version.vd_next > section.data->d_size) break;
    at += static_cast<int>(version.vd_next);
  }
  return names;
}

}  // namespace

std::vector<ExportedFunction> exported_functions(const std::filesystem::path& library) {
  constexpr unsigned hidden = 0x8000;
  elf_version(EV_CURRENT);
  const Descriptor input(open(library.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!input && errno == ENOENT) return {};
  checked(input.get(), "cannot read " + library.string());
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(input.get(), ELF_C_READ_MMAP, nullptr),
                                                     elf_end);
  const Section symbols = section_of(elf.get(), SHT_DYNSYM);
  const Section numbers = section_of(elf.get(), SHT_GNU_versym);
  std::map<unsigned, std::string> versions = version_names(elf.get());
  std::vector<ExportedFunction> functions;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols.data, i, &symbol) != nullptr; ++i) {
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC)) continue;
    GElf_Versym number = 0;
    gelf_getversym(numbers.data, i, &number);
    functions.push_back({text_at(elf.get(), symbols, symbol.st_name), versions[number & ~hidden],
                         (number & hidden) == 0, symbol.st_value});
  }
  return functions;
}

}  // namespace robust

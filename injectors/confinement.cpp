#include "injectors/confinement.h"

#include "injectors/text_template.h"
#include "sandbox/files.h"

namespace robust {

std::map<std::string, std::string> confinement_sources(const std::filesystem::path& data) {
  const std::string content = replaced(read_file(data / "sandbox/c/root_content.h"), "#pragma once\n", "");
  return {{"confinement.h", read_file(data / "injectors/c/confinement.h")},
          {"confinement.c", replaced(read_file(data / "injectors/c/confinement.c"),
                                     "#include \"../../sandbox/c/root_content.h\"\n", content)}};
}

}  // namespace robust

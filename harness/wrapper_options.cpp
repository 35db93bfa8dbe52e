#include "harness/wrapper_options.h"

#include <fmt/core.h>

#include "injectors/quoting.h"
#include "reports/terminal_text.h"
#include "sandbox/files.h"

namespace robust {

namespace fs = std::filesystem;

void WrapperOptions::declare(Options& options) {
  options.text("-o,--output", "FILE", path, "The library to write, LIB.so; its source goes to LIB.c");
  options.flag("--overwrite", overwrite, "Replace files that are not an earlier wrapper's");
  options.text("--cc", "CC", compiler, "The compiler, and so the C library: musl-gcc");
  options.text("--cflags", "FLAGS", cflags, "For compiling the wrapper");
  options.text("--ldflags", "FLAGS", ldflags, "For linking the wrapper");
  options.require("--output");
}

// `-o zlib.so` must not cost anybody their zlib.c, nor their library.
void WrapperOptions::check_room() const {
  const fs::path output = path;
  const std::string name = output.filename();
  if (!name.ends_with(".so") && name.find(".so.") == std::string::npos)
    throw std::runtime_error(
        fmt::format("-o: \"{}\" is not named as a shared library is: end it in .so", name));
  if (name.find_first_of(": \t\n") != std::string::npos || name.starts_with('@'))
    throw std::runtime_error(fmt::format("-o: LD_PRELOAD or the linker would misread the name \"{}\"", name));
  if (const fs::path folder = fs::absolute(output).parent_path(); !fs::is_directory(folder))
    throw std::runtime_error(fmt::format("-o: there is no folder {}", folder.string()));
  const fs::path source = fs::path(output).replace_extension(".c");
  if (overwrite || (fs::is_regular_file(source) && read_file(source).starts_with(c_comment(signature))))
    return;
  for (const fs::path& file : {output, source, fs::path(output).replace_extension(".map")}) {
    if (fs::exists(fs::symlink_status(file)))
      throw std::runtime_error(
          fmt::format("{} exists and is no wrapper: --overwrite replaces it", file.string()));
  }
}

Toolchain WrapperOptions::completed(Toolchain toolchain) const {
  toolchain.compiler = split_words(compiler);
  if (toolchain.compiler.empty()) throw std::runtime_error("--cc names no compiler");
  for (const auto& [flags, given] : {std::pair(&toolchain.cflags, cflags), {&toolchain.ldflags, ldflags}}) {
    const std::vector<std::string> words = split_words(given);
    flags->insert(flags->begin(), words.begin(), words.end());
  }
  return toolchain;
}

std::string WrapperOptions::advice() const {
  return fmt::format("Wrote {}, and its source {}. Use it with:\n  LD_PRELOAD={} COMMAND\n",
                     terminal_text(path), terminal_text(fs::path(path).replace_extension(".c").string()),
                     terminal_text(shell_word(fs::absolute(path).lexically_normal().string())));
}

}  // namespace robust

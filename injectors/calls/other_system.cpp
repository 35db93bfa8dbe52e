#include "injectors/calls/other_system.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <stdexcept>

#include "sandbox/files.h"
#include "sandbox/tool.h"
#include "typevalues/lines.h"
#include "typevalues/random.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

}  // namespace

OtherSystem stage_system(const std::string& kind, const fs::path& folder,
                         const std::vector<std::string>& compiler, const fs::path& data) {
  std::error_code error;
  OtherSystem system{.folder = fs::canonical(folder, error)};
  if (error) throw std::system_error(error, fmt::format("--{}: cannot read {}", kind, folder.string()));
  const fs::path script = data / "injectors/calls/reproducer/system.sh";
  const std::string inputs = fmt::format("{}\n{}\n{}\n{}", kind, system.folder.string(),
                                         fmt::join(compiler, "\t"), read_file(script));
  system.stage = fs::canonical(cache_folder()) / "systems" / fmt::format("{:016x}", hash_of(inputs, 0));

  std::vector<std::string> command{"sh", script, kind, system.folder, system.stage};
  command.insert(command.end(), compiler.begin(), compiler.end());
  ToolOutput staged = run_tool(command);
  staged.err.erase(staged.err.find_last_not_of('\n') + 1);
  const std::string last_line = staged.err.substr(staged.err.rfind('\n') + 1);
  if (staged.status != 0) throw std::runtime_error(fmt::format("--{}: {}", kind, last_line));
  if (!last_line.empty()) spdlog::warn("{}", last_line);

  system.root = lines_of<fs::path>(read_file(system.stage / "root")).at(0);
  system.visible = lines_of<fs::path>(read_file(system.stage / "visible"));
  system.environment = lines_of<std::string>(read_file(system.stage / "environment"));
  return system;
}

}  // namespace robust

#include "targets/faults/scenario.h"

#include <fmt/core.h>

#include <algorithm>

#include "targets/faults/model.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

unsigned bounded(const Toml& table, const char* key, unsigned absent, unsigned lowest, unsigned highest) {
  const auto value = table.find(key);
  return value ? static_cast<unsigned>(value->integer(lowest, highest)) : absent;
}

}  // namespace

std::filesystem::path find_scenario(const std::filesystem::path& built_in, const std::string& name) {
  if (is_users_file(name)) return name;
  std::vector<std::string> known;
  for (const auto& file : toml_files_in(built_in)) {
    if (file.stem() == name) return file;
    known.push_back(file.stem());
  }
  throw std::runtime_error(
      fmt::format("unknown scenario \"{}\"{}; give a .toml file of your own", name, suggestion(name, known)));
}

Scenario load_scenario(const std::filesystem::path& file) {
  const Toml top = Toml::read(file);
  top.allow_only({"faults", "folder", "server", "client", "files"});
  Scenario scenario{file.stem()};
  if (top.find("faults")) scenario.faults = top.texts("faults");
  for (std::string& family : scenario.faults) {
    if (is_users_file(family)) family = file.parent_path() / family;
  }
  if (top.find("folder"))
    scenario.folder = std::filesystem::absolute(file).parent_path() / top.text("folder");

  const Toml server = top.at("server");
  server.allow_only({"command", "program", "port", "ready", "restarts"});
  const Toml command = server.at("command");
  scenario.server = command.texts();
  if (!command.is_array() || scenario.server.empty()) {
    command.fail(R"(the server's command is a list of words, such as ["httpd", "-f"])");
  }
  scenario.program = server.text("program");
  scenario.port = static_cast<std::uint16_t>(bounded(server, "port", 0, 1, 65535));
  scenario.ready = server.text("ready");
  if (scenario.port == 0 && scenario.ready.empty())
    server.fail("give a port or a ready command, to tell when the server is ready");
  scenario.restarts = bounded(server, "restarts", scenario.restarts, 0, 100);

  const Toml client = top.at("client");
  client.allow_only({"command", "retries", "patience_ms"});
  scenario.client = client.at("command").text();
  scenario.retries = bounded(client, "retries", scenario.retries, 0, 100);
  scenario.patience = std::chrono::milliseconds(bounded(client, "patience_ms", 1000, 1, 3'600'000));

  for (const Toml& entry : top.items("files")) {
    const auto path = std::filesystem::path(entry.key()).lexically_normal();
    if (path.is_absolute() || !path.has_filename() || *path.begin() == ".." || path == ".") {
      entry.fail(fmt::format("\"{}\" is not the name of a file inside the folder", entry.key()));
    }
    if (entry.is_table()) entry.fail("put a file name that has a dot in quotes");
    scenario.files[path] = entry.text();
  }
  return scenario;
}

}  // namespace robust

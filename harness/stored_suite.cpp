#include "harness/stored_suite.h"

#include <algorithm>

#include "harness/data_folder.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

// A file's blob has its absolute path after this.
const std::string file_prefix = "suite/file";

std::string whole(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

bool is_below(const fs::path& file, const fs::path& folder) {
  return whole(file).starts_with((fs::path(whole(folder)) / "").string());
}

fs::path inside(const fs::path& folder, const fs::path& path) {
  return folder / (fs::path("/") / path).lexically_normal().relative_path();
}

std::string setting(const Results& results, const std::string& name, const std::string& absent = "") {
  const auto found = results.run().settings.find(name);
  return found == results.run().settings.end() ? absent : found->second;
}

Suite unpacked(const Results& results, const fs::path& folder) {
  for (const auto& [name, content] : results.blobs(file_prefix)) {
    const fs::path file = inside(folder, name.substr(file_prefix.size()));
    fs::create_directories(file.parent_path());
    write_file(file, content);
  }
  const auto place = [&](const std::string& blob, const std::string& built_in) -> std::string {
    const std::map<std::string, std::string> found = results.blobs(blob);
    return found.empty() ? built_in : inside(folder, found.begin()->second).string();
  };
  return {place("suite/name", results.run().subject),
          place("suite/profile", setting(results, "--os-profile", "linux")), data_folder()};
}

std::vector<std::string> harmless_flags(const std::string& flags) {
  const std::vector<std::string> words = split_words(flags);
  std::vector<std::string> kept;
  for (size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view option :
         {"-I", "-D", "-U", "-L", "-l", "-isystem", "-std=", "-Wl,-rpath,", "-Wl,-rpath="}) {
      if (!words[i].starts_with(option)) continue;
      const std::string word =
          words[i] == option && i + 1 < words.size() ? words[i] + words[i + 1] : words[i];
      if (!option.starts_with("-Wl") || word.find(',', option.size()) == std::string::npos)
        kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace

void store_suite(Store& store, const Suite& suite, const std::string& name, const std::string& profile,
                 const std::set<std::string>& inputs) {
  const fs::path data = data_folder();
  const bool is_built_in = std::ranges::count(Suite::built_in(), name) > 0;
  std::set<std::string> files;
  for (const fs::path& file : suite.files()) {
    const bool is_installed = is_below(file, data / "targets") || is_below(file, data / "typevalues");
    if (!is_installed || (!is_built_in && (whole(file) == whole(name) || is_below(file, name))))
      files.insert(whole(file));
  }
  for (const std::string& input : inputs) {
    const auto leads_there = [&](const std::string& flag) {
      return flag.starts_with("-I") && is_below(input, flag.substr(2));
    };
    if (input.ends_with(".h") && std::ranges::any_of(suite.cflags(), leads_there)) files.insert(whole(input));
  }
  for (const std::string& file : files) store.put_blob(file_prefix + file, read_file(file));
  if (!is_built_in) store.put_blob("suite/name", whole(name));
  if (files.contains(whole(profile))) store.put_blob("suite/profile", whole(profile));
}

StoredSuite::StoredSuite(const Results& results) : suite_(unpacked(results, folder_.path())) {
  toolchain_.cflags = harmless_flags(setting(results, "--cflags"));
  toolchain_.ldflags = harmless_flags(setting(results, "--ldflags"));
  for (const std::string& flag : suite_.cflags()) {
    if (!flag.starts_with("-I")) {
      toolchain_.cflags.push_back(flag);
      continue;
    }
    const std::string folder = original(flag.substr(2));
    toolchain_.cflags.insert(toolchain_.cflags.end(),
                             {"-I" + inside(folder_.path(), folder).string(), "-I" + folder});
  }
}

std::string StoredSuite::original(const std::string& path) const {
  const std::string prefix = folder_.path();
  return path.starts_with(prefix) ? (fs::path("/") / path.substr(prefix.size())).string() : path;
}

std::vector<Contract> StoredSuite::contracts() {
  std::vector<Contract> chosen = suite_.contracts({});
  for (Contract& contract : chosen) {
    for (std::string& library : contract.libraries) library = original(library);
  }
  return chosen;
}

}  // namespace robust

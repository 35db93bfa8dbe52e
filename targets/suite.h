// A suite with all that it builds on: dictionaries, support functions, groups and the profile.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "targets/contract_reader.h"

namespace robust {

struct Machine;

class Suite {
 public:
  // `name` is a built-in suite, a .toml file or a folder of them. `data` is the installed data folder.
  Suite(const std::string& name, const std::string& profile, const std::filesystem::path& data);
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;

  static std::vector<std::string> built_in();
  // The keys at the top of a file that name no function.
  static const std::vector<std::string>& file_keys();

  // Those of the functions that match, or of all if there is no glob, less those to skip. They point into the
  // suite.
  std::vector<Contract> contracts(const std::vector<std::string>& globs);
  // Here a glob may also match machines alone.
  std::vector<Contract> contracts_and_properties(const std::vector<std::string>& globs);
  std::vector<Machine> machines(const std::vector<std::string>& globs);

  Dictionary& dictionary() { return dictionary_; }
  const Support& support() const { return support_; }
  // The -I and -D options that the suite's headers need. The folder of its own files is among them.
  const std::vector<std::string>& cflags() const { return cflags_; }
  // Every file that was read.
  std::vector<std::filesystem::path> files() const;

 private:
  Toml read_definitions(const std::filesystem::path& path);
  void read_compiler_options(const Toml& file);
  void add_functions(const Toml& file);
  std::vector<Toml> members_of(const Toml& table) const;
  void add_family(const WrittenFunction& written);
  void add_function(WrittenFunction written);
  std::vector<Contract> matching(const std::vector<std::string>& globs, bool with_properties);
  bool is_chosen(const std::vector<std::string>& globs, const std::string& name) const;
  const std::vector<Machine>& derived_machines();
  std::vector<std::string> machine_names();

  Profile profile_;
  Dictionary dictionary_;
  Support support_;
  std::map<std::string, Toml> groups_;
  std::map<std::string, Toml> families_;
  std::vector<WrittenFunction> functions_;
  std::map<std::string, size_t> numbers_;
  std::map<std::string, WrittenFunction>
      machines_;  // Also the built-in ones, which a suite's own may extend.
  std::vector<std::string> own_machines_;
  std::shared_ptr<std::vector<Machine>> derived_machines_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::string> cflags_;
  std::vector<std::string> skipped_;  // Globs.
};

}  // namespace robust

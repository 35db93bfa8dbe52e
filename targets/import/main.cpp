// robust-import DATA EXPORTS FOLDER ARGUMENT...: the half of `robust import` that needs libclang, which takes
// too long to load for `robust` itself to link it.
//
// EXPORTS is a file with the library's functions, and FOLDER the suite's. Each ARGUMENT is H, I, D or L,
// followed by a header, a folder, a macro or a library as the suite is to name it. The suite goes to stdout,
// and a summary or an error to stderr.
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>

#include "targets/import/header_reader.h"
#include "targets/import/suite_writer.h"

int main(int argc, char** argv) {
  using namespace robust::import;
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (argc < 5) throw std::runtime_error("this program is a part of `robust import`");
    std::ifstream exports(argv[2]);
    HeaderRequest request{.exported = {std::istream_iterator<std::string>(exports), {}}};
    if (!exports.eof())
      throw std::system_error(errno, std::generic_category(), "cannot read the library's functions");
    setenv("LIBCLANG_NOTHREADS", "1", 1);  // It aborts if it cannot start one.
    const std::filesystem::path folder = argv[3];
    Sources sources;
    for (const std::string_view argument : std::span(argv + 4, argv + argc)) {
      const char kind = argument.at(0);
      (kind == 'H'   ? sources.headers
       : kind == 'I' ? sources.include_folders
       : kind == 'L' ? sources.libraries
                     : request.defines)
          .emplace_back(argument.substr(1));
    }
    request.headers = sources.headers;
    for (const std::string& include : sources.include_folders)
      request.include_folders.push_back((folder / include).lexically_normal());
    request.include_folders.push_back(folder);
    const ImportedSuite suite = write_suite(read_headers(request), sources, argv[1]);
    if (!(std::cout << suite.toml << std::flush))
      throw std::runtime_error("cannot write the suite to a temporary file");
    std::cerr << suite.summary;
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 2;
  }
}

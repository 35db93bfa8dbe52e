// `robust import`, end to end.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/testing.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;
using Names = std::set<std::string>;

// A header and its library, in a folder whose name needs quoting.
class Shelf {
 public:
  Shelf() {
    fs::copy(testing::checkout() / "tests/harness/shelf", folder() / "a user's \"lib\"");
    testing::compile("harness/shelf/shelf.c", folder() / "a user's \"lib\"/libshelf.so",
                     {"-shared", "-fPIC", "-w"});
  }

  const fs::path& folder() const { return folder_.path(); }
  fs::path header() const { return folder() / "a user's \"lib\"/shelf.h"; }
  std::string suite() const { return read_file(folder() / "shelf.toml"); }
  ToolOutput robust(const Words& words) const { return testing::robust(words, folder()); }

  ToolOutput import(const std::string& header = "a user's \"lib\"/shelf.h",
                    const std::string& library = "a user's \"lib\"/libshelf.so") const {
    return robust({"import", header, "--lib", library, "-o", "shelf.toml"});
  }

 private:
  TemporaryFolder folder_;
};

void edit(const fs::path& file, const std::string& from, const std::string& to) {
  std::string text = read_file(file);
  REQUIRE(contains(text, from));
  write_file(file, text.replace(text.find(from), from.size(), to));
}

// The functions of which some defined call succeeds.
Names succeeding(const std::string& listing) {
  Names names;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, ",pass,ok") && !contains(line, ",undefined,"))
      names.insert(line.substr(0, line.find(',')));
  }
  return names;
}

TEST_CASE("a constructor that returns a handle goes before one that only stores it") {
  const TemporaryFolder folder;
  const std::string header = R"(
    typedef struct family family;
    typedef struct child child;
    family* family_new(void);
    child* child_create(family* parents);
    void child_init(child** renewed);
    int child_age(child* one);
  )";
  write_file(folder / "family.h", header);
  write_file(folder / "family.c", header + R"(
    family* family_new(void) { return 0; }
    child* child_create(family* parents) { return 0; }
    void child_init(child** renewed) {}
    int child_age(child* one) { return 0; }
  )");
  testing::compile(folder / "family.c", folder / "libfamily.so", {"-shared", "-fPIC", "-w"});
  REQUIRE(
      testing::robust({"import", "./family.h", "--lib", "./libfamily.so", "-o", "family.toml"}, folder.path())
          .status == 0);
  CHECK(contains(read_file(folder / "family.toml"), "values.child_create_fresh"));
}

TEST_CASE("a call that filters its own process's system calls is no defect, unless it crashes") {
  const TemporaryFolder folder;
  const auto robust = [&](const Words& words) { return testing::robust(words, folder.path()); };
  fs::copy(testing::checkout() / "tests/harness/jail.h", folder.path());
  testing::compile("harness/jail.c", folder / "libjail.so", {"-shared", "-fPIC"});
  REQUIRE(robust({"import", "./jail.h", "--lib", "./libjail.so", "-o", "jail.toml"}).status == 0);
  REQUIRE(robust({"run", "jail.toml", "-o", "results"}).status == 0);
  const std::string cases = robust({"report", "results", "--format", "csv", "--cases"}).out;
  INFO(cases);
  for (const std::string name : {"jail_killing", "jail_trapping", "jail_asking"})
    CHECK(contains(cases, name + ",,succeed,not_run,its own seccomp filter ended it"));
  CHECK(contains(cases, "jail_refusing,,succeed,pass,ok"));
  CHECK(contains(cases, "jail_crashing,,succeed,abort,SIGSEGV"));
}

TEST_CASE("an imported suite finds the planted faults, and calls no broken precondition a defect") {
  const Shelf shelf;
  const ToolOutput imported = shelf.import();
  INFO(imported.err);
  REQUIRE(imported.status == 0);
  CHECK(contains(imported.out, "never to return: shelf_stop."));
  CHECK(contains(imported.out, "does not export it: shelf_absent."));
  CHECK(contains(imported.out, "nothing makes a struct shelf_loan *: shelf_lend."));
  for (const char* line : {R"(defines = ["SHELF_WITH_EXTRAS"])", "setup = [\"shelf_init()\"]",
                           R"(creates = "*cursor")", R"(destroys = "stream")", "values.SHELF_SORT_CASELESS",
                           "values.shelf_new_destroyed", "some_room(other, one)", "values.width_negative"}) {
    CAPTURE(line);
    CHECK(contains(shelf.suite(), line));
  }

  const ToolOutput ran = shelf.robust({"run", "shelf.toml", "-o", "results"});
  INFO(ran.err << ran.out);
  REQUIRE(ran.status == 0);
  const json report = json::parse(shelf.robust({"report", "results", "--format", "json"}).out);
  CHECK(report["totals"]["setup_failed"] == 0);
  Names defects;
  Names suspected;
  std::string in_used_handle;
  for (const json& finding : report["findings"]) {
    const std::string target = finding["target"];
    if (finding["defect"]) defects.insert(target);
    if (finding["suspected"] && target.starts_with("shelf_")) suspected.insert(target);
    if (finding["defect"] && target == "shelf_weigh") in_used_handle = finding["id"];
  }
  CHECK(defects ==
        Names{"shelf_check", "shelf_copy_title", "shelf_greet", "shelf_label", "shelf_ratio", "shelf_weigh"});
  CHECK(suspected == Names{"shelf_fill", "shelf_packer_end", "shelf_packer_total", "shelf_pop", "shelf_share",
                           "shelf_sort", "shelf_title", "shelf_unpacker_end"});
  const Names reached = succeeding(shelf.robust({"report", "results", "--format", "csv", "--cases"}).out);
  for (const json& target : report["targets"]) {
    CAPTURE(target["name"]);
    CHECK(reached.contains(target["name"]) ==
          (target["name"] != "shelf_lend" && target["name"] != "shelf_copy_title"));
  }

  REQUIRE(shelf.robust({"repro", "results", in_used_handle, "-o", "repro"}).status == 0);
  CHECK(run_tool({shelf.folder() / "repro/run.sh"}).status == 1);
}

TEST_CASE("edits survive the import of a newer header") {
  const Shelf shelf;
  REQUIRE(shelf.import().status == 0);
  const std::string first = shelf.suite();
  REQUIRE(shelf.import().status == 0);
  CHECK(shelf.suite() == first);

  const fs::path suite = shelf.folder() / "shelf.toml";
  edit(suite, "skip = []", "skip = [\"shelf_check\"]");
  edit(suite, "[shelf_ratio]\n", "# Mine.\n[shelf_ratio]\nundefined.by_zero = \"b == 0\"\n");
  edit(suite, "[shelf_label]\n", "[shelf_label]\nundefined.long = \"text.length > 300\"\n");
  edit(shelf.header(), "int shelf_label(const char* text);", "int shelf_label(const char* caption);");
  edit(shelf.header(), "int shelf_area(const shelf_box* box);", "");
  edit(shelf.header(), "const void* data, size_t size", "const void* bytes, size_t size");
  const ToolOutput again = shelf.import();
  INFO(again.err);
  REQUIRE(again.status == 0);
  CHECK(contains(again.out, "Kept 4 edits"));
  CHECK(contains(again.out, "the header has changed: shelf_label."));
  for (const char* kept : {"skip = [\"shelf_check\"]", "# Mine.\n[shelf_ratio]\nundefined.by_zero",
                           "undefined.long", "some_bytes(bytes, size)"})
    CHECK(contains(shelf.suite(), kept));
  CHECK(!contains(shelf.suite(), "shelf_area"));
}

TEST_CASE("what cannot be imported gets one clear line and status 2, and the suite stays as it was") {
  const Shelf shelf;
  REQUIRE(shelf.import().status == 0);
  std::string before = shelf.suite();
  const auto refused = [&](const ToolOutput& ran, const std::string& cause) {
    INFO(ran.err);
    CHECK(ran.status == 2);
    CHECK(contains(ran.err, cause));
    CHECK(ran.err.find('\n') == ran.err.size() - 1);
    CHECK(shelf.suite() == before);
  };
  write_file(shelf.folder() / "broken.h", "int fine(void);\nint broken(int;\n");
  write_file(shelf.folder() / "classes.h",
             "#include <string>\nnamespace shelf { class Shelf { std::string name; }; }\n");
  write_file(shelf.folder() / "needy.h", "#include <elsewhere/absent.h>\n");
  refused(shelf.import("broken.h"), "broken.h:2: expected ')'");
  refused(shelf.import("classes.h"), "classes.h is C++");
  refused(shelf.import("needy.h"), "'elsewhere/absent.h' file not found: name its folder with -I");
  refused(shelf.import("absent.h"), "'absent.h' file not found");
  refused(shelf.import(shelf.header(), "absent"), "cannot find the shared library \"absent\"");
  refused(shelf.import(shelf.header(), "./absent.so"), "there is no library ./absent.so");
  refused(shelf.import(shelf.header(), "broken.h"), "broken.h is no shared library");
  testing::compile("harness/shelf/shelf.c", shelf.folder() / "renamed.so",
                   {"-shared", "-fPIC", "-w", "-Wl,-soname,libz.so.1"});
  refused(shelf.import(shelf.header(), "renamed.so"), "is loaded by the name libz.so.1");
  refused(shelf.import(shelf.header(), "m"), "exports none of the functions");
  // Only the suite is too large for this limit.
  write_file(shelf.folder() / "shelf.toml", before += "# " + std::string(400000, '.') + "\n");
  refused(
      run_tool({"sh", "-c", "ulimit -f 256; exec \"$@\"", "sh", testing::robust_program(), "import",
                shelf.header(), "--lib", shelf.header().parent_path() / "libshelf.so", "-o", "shelf.toml"},
               shelf.folder()),
      "cannot write");

  edit(shelf.folder() / "shelf.toml", "[shelf_ratio]\n", "[shelf_ratio]\nundefined.typo = \"c == 0\"\n");
  before = shelf.suite();
  refused(shelf.import(), "unknown name \"c\"");
  write_file(shelf.folder() / "shelf.toml", before = "Notes, and no suite.\n");
  refused(shelf.import(), "shelf.toml:1:");
}

TEST_CASE("zlib imports by name, and its calls get past the checks of their handles") {
  const TemporaryFolder folder;
  const auto robust = [&](const Words& words) { return testing::robust(words, folder.path()); };
  REQUIRE(robust({"import", "zlib.h", "--lib", "z", "-o", "zlib.toml"}).status == 0);
  const Names names{"compress", "deflate", "gzread", "gzvprintf", "inflateReset"};
  REQUIRE(robust({"run", "zlib.toml", "--only", fmt::format("{}", fmt::join(names, ",")), "-o", "results",
                  "--fail-on", "defect"})
              .status == 0);
  CHECK(succeeding(robust({"report", "results", "--format", "csv", "--cases"}).out) == names);
}

}  // namespace
}  // namespace robust

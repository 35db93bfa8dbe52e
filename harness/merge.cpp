// `robust merge`: joins the shards of one plan.
#include <memory>

#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "reports/database.h"
#include "reports/merging.h"
#include "reports/output.h"
#include "reports/text.h"

namespace robust {
namespace {

struct MergeOptions {
  std::vector<std::string> shards;
  std::string output;
  bool overwrite = false;
  bool partial = false;
};

void write_merged(const MergeOptions& options) {
  for (const std::string& shard : options.shards) {
    std::error_code absent;
    if (std::filesystem::equivalent(shard, options.output, absent)) {
      throw std::runtime_error(options.output + " cannot be both a shard and the output");
    }
  }
  const std::vector<Results> shards(options.shards.begin(), options.shards.end());
  if (const std::string gaps = gaps_in(shards); !gaps.empty() && !options.partial) {
    throw std::runtime_error(gaps + " (--partial merges what there is)");
  }
  Database whole;
  merge_into(whole, shards);
  publish_results(options.output, whole.image(), options.overwrite);
}

int merge(const MergeOptions& options) {
  check_room_for_results(options.output, options.overwrite);
  write_merged(options);
  print_text(summary_text(Results(options.output), shell_word(options.output)));
  return 0;
}

}  // namespace

Action declare_merge(Options& options) {
  const auto given = std::make_shared<MergeOptions>();
  options.texts("SHARDS", "RESULTS", given->shards, "The results of each --shard, in any order");
  options.text("-o,--output", "RESULTS", given->output, "The results file to write");
  options.flag("--overwrite", given->overwrite, "Replace it if it exists");
  options.flag("--partial", given->partial,
               "Allow missing and unfinished shards; the result is an unfinished run");
  options.require("SHARDS");
  options.require("--output");
  return [given] { return merge(*given); };
}

}  // namespace robust

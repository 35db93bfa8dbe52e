// Each is defined in the file of its name.
#pragma once

#include "harness/command_line.h"

namespace robust {

Action declare_run(Options& options);
Action declare_import(Options& options);
Action declare_list(Options& options);
Action declare_fuzz(Options& options);
Action declare_stream(Options& options);
Action declare_inject(Options& options);
Action declare_harden(Options& options);
Action declare_observe(Options& options);
Action declare_report(Options& options);
Action declare_show(Options& options);
Action declare_repro(Options& options);
Action declare_compare(Options& options);
Action declare_merge(Options& options);
Action declare_reduce(Options& options);
Action declare_plan(Options& options);
Action declare_doctor(Options& options);
Action declare_manual(Options& options);
Action declare_completion(Options& options);

}  // namespace robust

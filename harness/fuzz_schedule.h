// Shares a campaign's time among its subjects, and between searching and confirming hangs.
#pragma once

#include <deque>
#include <optional>

#include "harness/campaign.h"
#include "harness/fuzz_subject.h"

namespace robust {

struct FuzzBudget {
  std::optional<std::chrono::milliseconds> time;
  std::optional<std::uint64_t> runs;  // For each subject.
};

// Fuzzes until the budget is spent or the campaign is stopped. A resumed campaign with the same time as
// before gets what was left of it.
void run_schedule(Campaign& campaign, const CampaignOptions& options, const FuzzSettings& settings,
                  std::deque<FuzzSubject>& subjects, FuzzBudget budget);

}  // namespace robust

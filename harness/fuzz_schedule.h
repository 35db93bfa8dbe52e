// Shares the time of a campaign on programs between searching and confirming hangs.
#pragma once

#include <deque>

#include "harness/campaign.h"
#include "harness/fuzz_subject.h"

namespace robust {

// Fuzzes until the budget is spent or the campaign is stopped.
void run_schedule(Campaign& campaign, const CampaignOptions& options, const FuzzSettings& settings,
                  std::deque<FuzzSubject>& subjects, FuzzBudget budget);

}  // namespace robust

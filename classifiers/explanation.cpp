#include "classifiers/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace robust {
namespace {

constexpr size_t most_alternatives = 3;
constexpr size_t most_names = 6;
constexpr const char* nameless_form = "plain";

using Rows = std::vector<std::uint32_t>;
using ValueSet = std::vector<std::uint8_t>;  // A flag for each value of a parameter.
using ColumnSet = std::uint64_t;             // A bit for each parameter.
static_assert(Batch::most_parameters <= 64);

struct Restriction {
  size_t column;
  ValueSet allowed;
  bool negated = false;  // Worded by the values that it rules out.
};
using Conjunction = std::vector<Restriction>;

constexpr ColumnSet only(size_t column) { return ColumnSet{1} << column; }
size_t size_of(const ValueSet& values) { return static_cast<size_t>(std::ranges::count(values, 1)); }

std::string one_of(const std::string& subject, const std::vector<std::string>& names, bool negated) {
  const char* verb = names.size() == 1 ? (negated ? "is not" : "is") : (negated ? "is none of" : "is one of");
  std::string text = fmt::format("{} {} {}", subject, verb, names.front());
  const size_t shown = names.size() <= most_names ? names.size() : most_names - 1;
  for (size_t at = 1; at < shown; ++at) text += ", " + names[at];
  return shown == names.size() ? text : fmt::format("{} (+{} more)", text, names.size() - shown);
}

// Sequential covering: each round finds a conjunction that no case outside meets, and makes it as general
// as it can be.
class Explainer {
 public:
  Explainer(const FormCases& form, Rows inside, Rows outside)
      : form_(form), inside_(std::move(inside)), outside_(std::move(outside)) {}

  std::string condition() const {
    if (outside_.empty()) return std::string(always);
    std::string text;
    Rows left = inside_;
    for (size_t round = 0; round < most_alternatives; ++round) {
      const Rows core = pure_core(left);
      if (core.empty()) break;
      Conjunction conjunction = fewest_restrictions(box_around(core), outside_);
      widen(conjunction, outside_);
      std::erase_if(left, [&](std::uint32_t row) { return meets(row, conjunction); });
      text += (text.empty() ? "" : ", or ") + words(conjunction);
      if (left.empty()) return text;
    }
    return approximation();
  }

 private:
  std::uint32_t pick(std::uint32_t row, size_t column) const {
    return form_.picks[row * form_.parameters.size() + column];
  }

  bool meets(std::uint32_t row, const Conjunction& conjunction, const Restriction* except = nullptr) const {
    for (const Restriction& one : conjunction) {
      if (&one != except && one.allowed[pick(row, one.column)] == 0) return false;
    }
    return true;
  }

  // Restricts every parameter to the values that the rows have.
  Conjunction box_around(const Rows& rows) const {
    Conjunction box;
    for (size_t column = 0; column < form_.parameters.size(); ++column) {
      ValueSet seen(form_.parameters[column].values.size());
      for (const std::uint32_t row : rows) seen[pick(row, column)] = 1;
      box.push_back({column, std::move(seen)});
    }
    return box;
  }

  // Narrows the rows, one value at a time by information gain, until their box holds no case from outside.
  Rows pure_core(Rows rows) const {
    Rows intruders = outside_;
    while (true) {
      const Conjunction box = box_around(rows);
      std::erase_if(intruders, [&](std::uint32_t row) { return !meets(row, box); });
      if (intruders.empty()) return rows;
      const double purity =
          std::log(static_cast<double>(rows.size()) / static_cast<double>(rows.size() + intruders.size()));
      double best_gain = -HUGE_VAL;
      std::pair<size_t, size_t> best;
      for (const Restriction& one : box) {
        if (size_of(one.allowed) == 1) continue;
        std::vector<double> in(one.allowed.size());
        std::vector<double> out(one.allowed.size());
        for (const std::uint32_t row : rows) ++in[pick(row, one.column)];
        for (const std::uint32_t row : intruders) ++out[pick(row, one.column)];
        for (size_t value = 0; value < in.size(); ++value) {
          if (in[value] == 0) continue;
          const double gain = in[value] * (std::log(in[value] / (in[value] + out[value])) - purity);
          if (gain > best_gain) std::tie(best_gain, best) = std::pair(gain, std::pair(one.column, value));
        }
      }
      if (best_gain == -HUGE_VAL) return {};  // The same arguments lie on both sides.
      std::erase_if(rows, [&](std::uint32_t row) { return pick(row, best.first) != best.second; });
    }
  }

  // The cheapest part of the box that still keeps out all of `barred`.
  Conjunction fewest_restrictions(Conjunction box, const Rows& barred) const {
    std::vector<ColumnSet> barriers;  // Of each row, the parameters that keep it out.
    for (const std::uint32_t row : barred) {
      ColumnSet barrier = 0;
      for (const Restriction& one : box) {
        barrier |= static_cast<ColumnSet>(one.allowed[pick(row, one.column)] == 0) << one.column;
      }
      if (barriers.empty() || barriers.back() != barrier) barriers.push_back(barrier);
    }
    const auto suffices = [&](ColumnSet kept) {
      return std::ranges::all_of(barriers, [&](ColumnSet barrier) { return (barrier & kept) != 0; });
    };
    std::vector<size_t> prices;
    ColumnSet best = 0;
    for (const Restriction& one : box) {
      const size_t allowed = size_of(one.allowed);
      prices.push_back(most_names + std::min(allowed, one.allowed.size() - allowed + 1));
      best |= only(one.column);
    }
    const auto price_of = [&](ColumnSet kept) {
      size_t price = 0;
      for (size_t column = 0; column < box.size(); ++column) price += (kept >> column & 1) * prices[column];
      return price;
    };

    std::vector<size_t> dearest_first(box.size());
    std::iota(dearest_first.begin(), dearest_first.end(), 0);
    std::ranges::stable_sort(dearest_first, std::greater(), [&](size_t column) { return prices[column]; });
    for (const size_t column : dearest_first) {
      if (suffices(best & ~only(column))) best &= ~only(column);
    }
    // In a sparse plan, dropping greedily can miss the one or two parameters that say it all.
    for (size_t first = 0; first < box.size(); ++first) {
      for (size_t second = first; second < box.size(); ++second) {
        const ColumnSet kept = only(first) | only(second);
        if (price_of(kept) < price_of(best) && suffices(kept)) best = kept;
      }
    }
    std::erase_if(box, [&](const Restriction& one) { return (best & only(one.column)) == 0; });
    return box;
  }

  // Lets in every value that lets in none of `barred`, and chooses the shorter wording.
  void widen(Conjunction& conjunction, const Rows& barred) const {
    for (Restriction& one : conjunction) {
      ValueSet harmless(one.allowed.size(), 1);
      for (const std::uint32_t row : barred) {
        if (meets(row, conjunction, &one)) harmless[pick(row, one.column)] = 0;
      }
      for (const std::uint32_t row : inside_) {
        const std::uint32_t value = pick(row, one.column);
        if (harmless[value] != 0 && meets(row, conjunction, &one)) one.allowed[value] = 1;
      }
      one.negated = harmless.size() - size_of(harmless) < size_of(one.allowed);
      if (one.negated) one.allowed = harmless;
    }
  }

  // The narrowest restriction says most, so it comes first.
  std::string words(Conjunction conjunction) const {
    std::ranges::stable_sort(conjunction, {}, [](const Restriction& one) {
      return static_cast<double>(size_of(one.allowed)) / static_cast<double>(one.allowed.size());
    });
    std::string text;
    for (const Restriction& one : conjunction) {
      const NamedValues& named = form_.parameters[one.column];
      std::vector<std::string> names;
      for (size_t value = 0; value < one.allowed.size(); ++value) {
        if ((one.allowed[value] == 0) == one.negated) names.push_back(named.values[value]);
      }
      if (!names.empty()) text += (text.empty() ? "" : " and ") + one_of(named.parameter, names, one.negated);
    }
    return text;
  }

  std::string approximation() const {
    const Conjunction box = box_around(inside_);
    Rows barred = outside_;
    std::erase_if(barred, [&](std::uint32_t row) { return meets(row, box); });
    Conjunction conjunction = fewest_restrictions(box, barred);
    widen(conjunction, barred);
    const size_t met = inside_.size() + outside_.size() - barred.size();
    if (conjunction.empty())
      return fmt::format("no simple condition holds ({} of {} cases)", inside_.size(), met);
    return fmt::format("{} ({} of {} such cases)", words(conjunction), inside_.size(), met);
  }

  const FormCases& form_;
  Rows inside_;
  Rows outside_;
};

template <typename SideOf>
std::string explain_forms(const TargetCases& cases, const SideOf& side_of) {
  std::map<std::string, std::vector<std::string>> forms_by_condition;
  size_t forms_that_count = 0;
  for (size_t form = 0; form < cases.forms.size(); ++form) {
    Rows inside;
    Rows outside;
    for (std::uint32_t row = 0; row < cases.forms[form].rows.size(); ++row) {
      const Side side = side_of(form, row);
      if (side != Side::ignored) (side == Side::inside ? inside : outside).push_back(row);
    }
    forms_that_count += inside.empty() && outside.empty() ? 0 : 1;
    if (inside.empty()) continue;
    const std::string& name = cases.forms[form].name;
    forms_by_condition[Explainer(cases.forms[form], std::move(inside), std::move(outside)).condition()]
        .push_back(name.empty() ? nameless_form : name);
  }
  std::string text;
  for (const auto& [condition, forms] : forms_by_condition) {
    if (forms.size() == forms_that_count) return condition;
    if (!text.empty()) text += "; or ";
    if (condition != always && forms.size() == 1 && forms.front() == nameless_form) {
      text += condition;  // As in a case's name, the usual form goes without saying.
      continue;
    }
    text += one_of("form", forms, false);
    if (condition == always) continue;
    text += condition.find(", or ") == std::string::npos ? " and " + condition : " and (" + condition + ")";
  }
  return text;
}

}  // namespace

std::string explain(const TargetCases& cases, const std::function<Side(size_t, size_t)>& side_of) {
  return explain_forms(cases, side_of);
}

std::string explain(const TargetCases& cases, const Finding& finding) {
  const auto number =
      static_cast<size_t>(std::ranges::find(cases.findings, finding.id) - cases.findings.begin());
  return explain_forms(cases, [&](size_t form, size_t row) {
    const CaseRow& one = cases.forms[form].rows[row];
    if (one.finding == number) return Side::inside;
    const bool counts = was_tried(one.graded) && !(finding.defect && one.expected == Expected::undefined);
    return counts ? Side::outside : Side::ignored;
  });
}

}  // namespace robust

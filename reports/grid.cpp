#include "reports/grid.h"

#include <algorithm>
#include <iterator>

namespace robust {
namespace {

constexpr size_t most_forms = 6;
constexpr size_t most_parameters = 3;
constexpr size_t most_values = 80;
constexpr double defect_weight = 100;

// A case in one byte, ordered so that a cell shows the greatest of its cases'.
using Mark = std::uint8_t;
constexpr Mark untried = 0;
constexpr Mark passed = 1;
constexpr Mark least_failure = 2;  // Hindering, and so up to Catastrophic.
constexpr Mark least_defect = least_failure + failure_classes.size();
using Marks = std::vector<std::vector<Mark>>;  // By system and row.

struct Cell {
  std::uint32_t cases = 0;
  std::uint32_t failures = 0;
  Mark worst = untried;

  // `a` is untried and `b` passed. Each mark of failure has four letters: for up to a third of the cases, up
  // to two thirds, more, and all.
  char letter() const {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP";
    if (worst < least_failure) return letters[worst];
    const size_t share = failures == cases ? 3 : (3 * size_t{failures} - 1) / cases;
    return letters[least_failure + 4 * static_cast<size_t>(worst - least_failure) + share];
  }
};

std::vector<Mark> marks_of(const Graded& system, const std::vector<const CaseRow*>& rows) {
  std::vector<Mark> least(system.cases.findings.size(), least_failure);
  for (const Finding* finding : system.findings) {
    const auto place = std::ranges::find(system.cases.findings, finding->id);
    if (finding->defect && place != system.cases.findings.end()) {
      least[static_cast<size_t>(place - system.cases.findings.begin())] = least_defect;
    }
  }
  std::vector<Mark> marks;
  marks.reserve(rows.size());
  for (const CaseRow* row : rows) {
    if (row == nullptr || row->graded == Class::pass) {
      marks.push_back(row == nullptr ? untried : passed);
    } else {
      const int gravity = static_cast<int>(Class::hindering) - static_cast<int>(row->graded);
      marks.push_back(
          static_cast<Mark>((row->finding < least.size() ? least[row->finding] : least_failure) + gravity));
    }
  }
  return marks;
}

std::vector<double> weights_of(const Marks& marks) {
  std::vector<double> weights(marks.front().size());
  for (const std::vector<Mark>& system : marks) {
    for (size_t row = 0; row < weights.size(); ++row) {
      weights[row] += system[row] >= least_defect ? defect_weight : system[row] >= least_failure ? 1 : 0;
    }
  }
  return weights;
}

struct Axis {
  size_t column = 0;
  NamedValues shown;
  std::vector<size_t> places;  // Of each value; past the end if it is not shown.
  double telling = 0;          // The variance of failure between the values, but for a constant.
};

Axis axis_of(const FormCases& form, size_t column, const std::vector<double>& weights) {
  const std::vector<std::string>& values = form.parameters[column].values;
  std::vector<double> sums(values.size());
  std::vector<double> counts(values.size());
  for (size_t row = 0; row < weights.size(); ++row) {
    sums[form.picks_of(row)[column]] += weights[row];
    ++counts[form.picks_of(row)[column]];
  }
  Axis axis{column, {form.parameters[column].parameter}, std::vector(values.size(), most_values)};
  std::vector<size_t> kept;
  for (size_t value = 0; value < values.size(); ++value) {
    if (counts[value] == 0) continue;
    kept.push_back(value);
    axis.telling += sums[value] * sums[value] / counts[value];
  }
  if (kept.size() > most_values) {
    axis.shown.parameter +=
        " (the " + std::to_string(most_values) + " worst of " + std::to_string(kept.size()) + ")";
    std::ranges::stable_sort(kept, std::greater(), [&](size_t value) { return sums[value] / counts[value]; });
    kept.resize(most_values);
    std::ranges::sort(kept);
  }
  for (const size_t value : kept) {
    axis.places[value] = axis.shown.values.size();
    axis.shown.values.push_back(values[value]);
  }
  return axis;
}

std::string run_lengths(const std::vector<Cell>& cells) {
  std::string letters(cells.size(), ' ');
  std::ranges::transform(cells, letters.begin(), &Cell::letter);
  std::string text;
  for (size_t start = 0; start < letters.size();) {
    const size_t end = std::min(letters.find_first_not_of(letters[start], start), letters.size());
    text += letters[start];
    if (end - start > 1) text += std::to_string(end - start);
    start = end;
  }
  return text;
}

Grid grid_of(const FormCases& form, const Marks& marks, const Axis& down, const Axis& across) {
  Grid grid{form.name, down.shown, across.shown};
  const size_t width = across.shown.values.size();
  for (const std::vector<Mark>& system : marks) {
    std::vector<Cell> cells(down.shown.values.size() * width);
    for (size_t row = 0; row < system.size(); ++row) {
      const size_t y = down.places[form.picks_of(row)[down.column]];
      const size_t x = across.places[form.picks_of(row)[across.column]];
      if (system[row] == untried || y == most_values || x == most_values) continue;
      Cell& cell = cells[y * width + x];
      ++cell.cases;
      cell.failures += system[row] >= least_failure ? 1 : 0;
      cell.worst = std::max(cell.worst, system[row]);
    }
    grid.cells.push_back(run_lengths(cells));
  }
  return grid;
}

std::vector<Grid> grids_of_form(const FormCases& form, const Marks& marks,
                                const std::vector<double>& weights) {
  std::vector<Axis> axes;
  axes.reserve(form.parameters.size() + 1);
  for (size_t column = 0; column < form.parameters.size(); ++column)
    axes.push_back(axis_of(form, column, weights));
  std::ranges::stable_sort(axes, std::greater(), &Axis::telling);
  axes.resize(std::min(axes.size(), most_parameters));
  if (axes.size() == 1)
    axes.insert(axes.begin(), {0, {"", {""}}, std::vector<size_t>(axes[0].places.size())});
  std::vector<Grid> grids;
  for (size_t second = 1; second < axes.size(); ++second) {
    for (size_t first = 0; first < second; ++first)
      grids.push_back(grid_of(form, marks, axes[first], axes[second]));
  }
  return grids;
}

}  // namespace

std::vector<Grid> grids_of(std::span<const Graded> systems) {
  const TargetCases& first = systems.front().cases;
  std::vector<Counterparts> paired;
  paired.reserve(systems.size());
  for (const Graded& system : systems) paired.push_back(counterparts(first, system.cases));
  std::vector<std::pair<double, std::vector<Grid>>> by_form;
  for (size_t form = 0; form < first.forms.size(); ++form) {
    Marks marks;
    for (size_t at = 0; at < systems.size(); ++at) marks.push_back(marks_of(systems[at], paired[at][form]));
    const std::vector<double> weights = weights_of(marks);
    const double worst = *std::ranges::max_element(weights);
    if (worst > 0) by_form.emplace_back(worst, grids_of_form(first.forms[form], marks, weights));
  }
  std::ranges::stable_sort(by_form, std::greater(), [](const auto& entry) { return entry.first; });
  by_form.resize(std::min(by_form.size(), most_forms));
  std::vector<Grid> grids;
  for (auto& [worst, some] : by_form) std::ranges::move(some, std::back_inserter(grids));
  return grids;
}

}  // namespace robust

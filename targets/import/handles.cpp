#include "targets/import/handles.h"

#include <fmt/format.h>

#include <algorithm>

namespace robust::import {
namespace {

using Kind = CType::Kind;

constexpr size_t max_makers = 12;
constexpr size_t max_plain_makers = 3;
constexpr size_t max_makers_with_states = 4;

// "gzread" has "read".
bool covers(const Words& words, const Words& kind) {
  return !kind.empty() && std::ranges::all_of(kind, [&](const std::string& sought) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return word == sought || (sought.size() > 3 && word.ends_with(sought));
    });
  });
}

// Those that no more exact one outdoes, as "inflate back" does "inflate".
std::set<Words> kinds_in(const Words& words, const std::set<Words>& kinds) {
  std::set<Words> found;
  for (const Words& kind : kinds) {
    const auto outdoes = [&](const Words& other) {
      return other != kind && covers(words, other) && covers(other, kind);
    };
    if (covers(words, kind) && std::ranges::none_of(kinds, outdoes)) found.insert(kind);
  }
  return found;
}

// How hard it is to give a function arguments that it accepts.
size_t difficulty(const Reading& reading) {
  size_t sum = (reading.doubt.empty() ? 0 : 3) + reading.name().size() / 16;
  for (const Use& use : reading.uses) {
    const bool is_easy = use.role == Role::fixed || use.role == Role::place || use.role == Role::blank ||
                         use.role == Role::length;
    sum += !use.doubt.empty() ? (use.role == Role::callback ? 12U : 40U)
           : is_easy          ? 1U
           : use.role == Role::string || use.role == Role::structure ? 6U
                                                                     : 4U;
  }
  return sum;
}

bool takes_its_like(const Reading& reading, const Handle& handle) {
  return std::ranges::any_of(
      reading.uses, [&](const Use& use) { return use.role == Role::handle && use.handle == handle.c; });
}

bool has_doubtful_argument(const Reading& reading) {
  return std::ranges::any_of(
      reading.uses, [](const Use& use) { return !use.doubt.empty() && use.null == Null::forbidden; });
}

}  // namespace

std::string Maker::name() const { return constructor.reading->name() + (mode.empty() ? "" : "_" + mode); }

Handles::Handles(std::span<const Reading> readings, const Evidence& evidence)
    : readings_(readings), evidence_(evidence) {
  std::map<std::string, size_t> counts;
  for (const Reading& reading : readings) {
    if (!reading.words.empty()) ++counts[reading.words[0]];
    note_type(reading.function->result());
    for (const Use& use : reading.uses)
      note_type(use.type().points_to(Kind::pointer) ? *use.type().target : use.type());
  }
  for (const auto& [word, count] : counts) {
    if (count * 3 > readings.size() * 2) prefix_.push_back(word);
  }
  for (const Reading& reading : readings) {
    for (const Use& use : reading.uses) {
      if (use.role != Role::handle || use.handle == reading.uses[0].handle || use.type().target->is_const)
        continue;
      handles_.at(use.handle).holds_results |= does("fills", reading) && reading.uses[0].role == Role::handle;
    }
  }
  std::vector<Candidate> pending = candidates();
  // Each round takes the least lenient makers that the handles known so far allow.
  for (int leniency = 0; leniency < 3;) leniency = add_makers(pending, leniency) ? 0 : leniency + 1;
  find_destructors();
  for (auto& [c, handle] : handles_) {
    for (Maker& maker :
         std::span(handle.makers).first(std::min(handle.makers.size(), max_makers_with_states)))
      find_steps(handle, maker);
  }
}

bool Handles::does(const char* list, const Reading& reading) const {
  return evidence_.vocabulary.says(std::string("functions.") + list, reading.words);
}

void Handles::note_type(const CType& type) {
  const std::string c = evidence_.handle_types.handle_of(type);
  if (c.empty()) return;
  Handle& handle = handles_[c];
  const Words& aliases =
      type.target->aliases.empty() || type.points_to(Kind::character) ? type.aliases : type.target->aliases;
  if (handle.c.empty()) handle.name = aliases.empty() ? type.target->tag() : aliases.back();
  handle.c = c;
  for (const std::string& word : words_in(type)) {
    if (!has(handle.words, word)) handle.words.push_back(word);
  }
}

Step Handles::given_by(const Reading& reading) const {
  if (!evidence_.handle_types.handle_of(reading.function->result()).empty() && !reading.has(Role::blank))
    return {&reading};
  for (size_t i = 0; i < reading.uses.size(); ++i) {
    const Use& use = reading.uses[i];
    if (use.role == Role::blank ||
        (use.role == Role::place && !use.handle.empty() && !does("destroys", reading)))
      return {&reading, i};
  }
  return {};
}

std::string Handles::handle_in(const Step& step) const {
  return step.at ? step.reading->uses[*step.at].handle
                 : evidence_.handle_types.handle_of(step.reading->function->result());
}

// In db_get_new_row, "new" is no verb.
bool Handles::constructs(const Reading& reading, const Handle& handle) const {
  const auto names_it = [&](const std::string& word) {
    return has(handle.words, word) && !has(prefix_, word);
  };
  if (has(reading.words, "new") && reading.has(Role::handle))
    return std::ranges::any_of(reading.words, names_it) && !does("gets", reading);
  return does("creates", reading);
}

Step Handles::created_by(const Reading& reading) const {
  const Step step = reading.skipped.empty() ? given_by(reading) : Step{};
  if (!step || reading.has(Role::blank)) return step;
  if (!step.at && reading.function->result().target->is_const &&
      reading.function->result().points_to(Kind::record))
    return {};
  if (constructs(reading, handles_.at(handle_in(step))) || does("copies", reading) ||
      reading.function->allocates)
    return step;
  return reading.has(Role::handle) || does("gets", reading) ? Step{} : step;
}

Step Handles::destroyed_by(const Reading& reading) const {
  const auto found = destructors_.find(&reading);
  return found == destructors_.end() ? Step{} : Step{&reading, found->second};
}

const Reading* Handles::allocator_for(const Reading& releaser) const {
  const auto found = std::ranges::find_if(readings_, [&](const Reading& one) {
    const auto is_simple = [](const Use& use) {
      return use.role == Role::handle || use.type().is(Kind::integer);
    };
    return does("allocates", one) && can_be_called(one, false) && is_allocator(one.function->type) &&
           std::ranges::all_of(one.uses, is_simple) && one.has(Role::handle) == releaser.has(Role::handle);
  });
  return found == readings_.end() ? nullptr : &*found;
}

bool Handles::supplies(const Reading& reading) const {
  return does("supplies", reading) && !does("gets", reading) && reading.uses.size() > 1 &&
         reading.uses[0].role == Role::handle &&
         std::ranges::any_of(std::span(reading.uses).subspan(1),
                             [](const Use& use) { return use.type().is(Kind::pointer); });
}

Words Handles::meaning_of(const Reading& reading) const {
  return evidence_.vocabulary.without_fillers(reading.words);
}

Words Handles::kind_of(const Reading& reading, const Handle& handle) const {
  Words kind = meaning_of(reading);
  std::erase_if(kind, [&](const std::string& word) {
    const auto says = [&](const char* list) {
      return evidence_.vocabulary.says(std::string("functions.") + list, word);
    };
    return has(prefix_, word) || has(handle.words, word) || says("creates") || says("copies") ||
           says("destroys") || says("may_destroy") || says("may_initialise") || says("sources");
  });
  return kind;
}

std::vector<Handles::Candidate> Handles::candidates() {
  std::vector<Candidate> all;
  for (const Reading& reading : readings_) {
    const Step step = reading.skipped.empty() ? given_by(reading) : Step{};
    if (!step || reading.function->type.variadic || reading.has(Role::argument_list)) continue;
    Handle& handle = handles_.at(handle_in(step));
    Maker maker{.constructor = step,
                .is_borrowed = !created_by(reading),
                .is_doubtful = has_doubtful_argument(reading)};
    if (!maker.is_borrowed && !takes_its_like(reading, handle)) maker.kind = kind_of(reading, handle);
    // A kind is one only if some other function speaks of it.
    const auto speaks_of_it = [&](const Reading& other) {
      return std::ranges::any_of(other.uses, [&](const Use& use) {
        return use.role == Role::handle && use.handle == handle.c &&
               (covers(other.words, maker.kind) || covers(use.words, maker.kind));
      });
    };
    while (!maker.kind.empty() && std::ranges::none_of(readings_, speaks_of_it)) maker.kind.pop_back();
    for (const char* mode : reading.has(Role::mode) ? std::vector{"read", "write"} : std::vector{""}) {
      Maker& added = all.emplace_back(Candidate{handle.c, maker}).maker;
      added.mode = mode;
      if (!added.mode.empty()) added.kind = {mode};
      if (!added.kind.empty()) handle.kinds.insert(added.kind);
    }
  }
  std::ranges::stable_sort(all, {}, [&](const Candidate& one) {
    const Step& step = one.maker.constructor;
    return difficulty(*step.reading) + (one.maker.is_borrowed && step.at ? 4 : 0) +
           (does("loads", *step.reading) && evidence_.vocabulary.sample_for(step.reading->words) == nullptr
                ? 20
                : 0) +
           (step.reading->has(Role::descriptor) ? 6 : 0);
  });
  return all;
}

bool Handles::can_be_called(const Reading& reading, bool with_nulls) const {
  return reading.skipped.empty() && !reading.function->type.variadic &&
         std::ranges::all_of(reading.uses, [&](const Use& use) {
           return use.role != Role::argument_list && (use.role != Role::handle || !of(use).makers.empty() ||
                                                      with_nulls || use.null != Null::forbidden);
         });
}

// Leniency 1 takes what another handle lends, and 2 passes null for the handles that nothing makes.
bool Handles::add_makers(std::vector<Candidate>& candidates, int leniency) {
  std::set<std::string> settled;  // Their makers may be in use, and must not come to depend on their users.
  for (const auto& [c, handle] : handles_) {
    if (!handle.makers.empty()) settled.insert(c);
  }
  const auto is_ready = [&](const Use& use) {
    return use.role != Role::handle || settled.contains(use.handle) || of(use).makers.empty();
  };
  const size_t before = candidates.size();
  std::erase_if(candidates, [&](Candidate& candidate) {
    Maker& maker = candidate.maker;
    const Reading& reading = *maker.constructor.reading;
    Handle& handle = handles_.at(candidate.handle);
    // open, open64 and open_v2 make the same thing.
    const auto is_variant = [&](const Maker& other) {
      return other.mode == maker.mode && meaning_of(*other.constructor.reading) == meaning_of(reading);
    };
    const bool is_needed =
        !settled.contains(handle.c) ||
        (handle.makers.size() < 3 && handle.makers.back().is_borrowed && does("copies", reading));
    // One that gives nothing back but through a pointer may only renew a handle that is there.
    const bool is_second_best = maker.is_borrowed || (maker.constructor.at && !reading.has(Role::blank) &&
                                                      reading.function->result().is(Kind::nothing));
    if (!is_needed || (is_second_best && leniency == 0) || !can_be_called(reading, leniency == 2) ||
        !std::ranges::all_of(reading.uses, is_ready))
      return false;
    if ((!settled.contains(handle.c) && takes_its_like(reading, handle) &&
         (leniency < 2 || does("copies", reading) || maker.is_borrowed)) ||
        std::ranges::any_of(handle.makers, is_variant))
      return false;
    const auto alike = static_cast<size_t>(std::ranges::count(handle.makers, maker.kind, &Maker::kind));
    if (handle.makers.size() == max_makers ||
        (maker.kind.empty() && maker.is_doubtful && !handle.makers.empty()) ||
        alike >= (maker.kind.empty() && !maker.is_doubtful ? max_plain_makers : 1))
      return false;
    for (const Use& use : reading.uses) {
      if (use.role != Role::handle) continue;
      const Maker* inner = maker_for(reading, use);
      maker.is_doubtful |= inner == nullptr ? use.null == Null::forbidden : inner->is_doubtful;
      if (use.handle != handle.c) handle.owners.insert(use.handle);
    }
    handle.makers.push_back(maker);
    return true;
  });
  return candidates.size() < before;
}

std::set<Words> Handles::kinds_for(const Reading& reading, const Use& use) const {
  const std::set<Words>& kinds = of(use).kinds;
  if (std::set<Words> named = kinds_in(use.words, kinds); !named.empty()) return named;
  Words words = reading.words;
  if (does("reads", reading)) words.emplace_back("read");
  if (does("writes", reading)) words.emplace_back("write");
  // In add_string_to_array, "array" is not said of the item.
  const auto first = std::ranges::find(reading.uses, use.handle, &Use::handle);
  return &*first == &use || of(use).kinds_are_types || does("copies", reading) ? kinds_in(words, kinds)
                                                                               : std::set<Words>{};
}

const Maker* Handles::maker_for(const Reading& reading, const Use& use) const {
  if (const Step made = created_by(reading);
      made && handle_in(made) == use.handle && !does("copies", reading))
    return nullptr;
  const std::set<Words> wanted = kinds_for(reading, use);
  const std::vector<Maker>& makers = of(use).makers;
  const auto fitting =
      std::ranges::find_if(makers, [&](const Maker& maker) { return wanted.contains(maker.kind); });
  return fitting != makers.end() ? &*fitting : makers.empty() ? nullptr : makers.data();
}

bool Handles::fits(const Reading& reading, size_t at, const Maker& maker) const {
  const std::set<Words> wanted = kinds_for(reading, reading.uses[at]);
  return wanted.empty() || wanted.contains(maker.kind);
}

void Handles::find_destructors() {
  std::map<std::string, std::set<std::set<Words>>>
      destroyed;  // The kinds that each destructor of a type takes.
  for (const char* verbs : {"destroys", "may_destroy"}) {
    const auto settled = destroyed;
    for (const Reading& reading : readings_) {
      for (size_t at = reading.uses.size(); does(verbs, reading) && at-- > 0;) {
        const Use& use = reading.uses[at];
        if ((use.role != Role::handle && use.role != Role::place) || use.handle.empty()) continue;
        // Whatever else its name speaks of is what it destroys: delete_item_from_array.
        const std::set<Words> kinds = kinds_for(reading, use);
        Words rest = kind_of(reading, of(use));
        std::erase_if(rest, [&](const std::string& word) {
          return std::ranges::any_of(kinds, [&](const Words& kind) { return has(kind, word); });
        });
        const auto is_subject = [&](const Use& other) {
          return &other != &use &&
                 (other.role == Role::memory || other.role == Role::string || other.role == Role::index ||
                  other.role == Role::structure || other.role == Role::array || other.role == Role::number ||
                  (other.role == Role::handle && !of(use).owners.contains(other.handle)));
        };
        const bool has_better =
            settled.contains(use.handle) &&
            (kinds.empty() || settled.at(use.handle).contains(kinds) || settled.at(use.handle).contains({}));
        const bool follows_its_like = at > 0 && reading.uses[at - 1].role == Role::place;
        if (!rest.empty() || has_better || follows_its_like || std::ranges::any_of(reading.uses, is_subject))
          continue;
        destructors_[&reading] = at;
        destroyed[use.handle].insert(kinds);
        break;
      }
    }
  }
  for (auto& [c, kinds] : destroyed) {
    kinds.erase(std::set<Words>{});
    handles_.at(c).kinds_are_types = kinds.size() > 1;
  }
}

void Handles::find_steps(const Handle& handle, Maker& maker) const {
  const auto best = [&](const auto& is_wanted) {
    const Reading* found = nullptr;
    for (const Reading& reading : readings_) {
      if (reading.uses.empty() || reading.uses[0].role != Role::handle || reading.uses[0].handle != handle.c)
        continue;
      const auto is_made_of_it = [&](const Use& use) {
        return use.role == Role::handle && of(use).owners.contains(handle.c);
      };
      const auto is_unknown = [](const Use& use) {
        return !use.doubt.empty() && use.null == Null::forbidden && use.role != Role::callback;
      };
      if (destructors_.contains(&reading) || !is_wanted(reading) || !can_be_called(reading, false) ||
          std::ranges::any_of(reading.uses, is_unknown) || !fits(reading, 0, maker) ||
          std::ranges::any_of(reading.uses, is_made_of_it) || does("frees", reading)) {
        continue;
      }
      const auto rank = [&](const Reading& one) {
        return std::pair(kinds_for(one, one.uses[0]).empty() && !handle.kinds.empty(), difficulty(one));
      };
      if (found == nullptr || rank(reading) < rank(*found)) found = &reading;
    }
    return Step{found, 0};
  };
  const auto changes = [&](const Reading& one) {
    return !does("gets", one) && !created_by(one) && !does("sets", one) && !does("registers", one) &&
           !supplies(one);
  };
  maker.supplier = best([&](const Reading& one) { return supplies(one); });
  maker.user = best([&](const Reading& one) {
    return changes(one) && does("feeds", one) && one.uses.size() > 1 && !one.has(Role::index);
  });
  if (!maker.user)
    maker.user = best([&](const Reading& one) {
      return changes(one) && (does("runs", one) || (!maker.kind.empty() && one.words == maker.kind));
    });
  // A state that takes updates is often only allocated by its constructor, and started by another call.
  if (!maker.supplier && maker.user && has(maker.user.reading->words, "update") &&
      !maker.constructor.reading->has(Role::blank))
    maker.supplier = best([&](const Reading& one) { return does("starts", one); });
  maker.use_is_doubtful = !maker.user || maker.supplier || maker.user.reading->has_doubt();
  if (!maker.user)
    maker.user = best([&](const Reading& one) {
      return changes(one) && !does("takes", one) && !does("may_destroy", one) && !does("waits", one) &&
             !one.has_doubt();
    });
  for (const auto& [reading, at] : destructors_) {
    if (maker.is_borrowed || reading->uses[at].handle != handle.c || !fits(*reading, at, maker) ||
        !can_be_called(*reading, false))
      continue;
    const auto rank = [](const Reading& one) { return std::pair(difficulty(one), one.name().size()); };
    if (!maker.destructor || rank(*reading) < rank(*maker.destructor.reading))
      maker.destructor = {reading, at};
  }
}

}  // namespace robust::import

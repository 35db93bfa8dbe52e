// Truth-valued formulas over measured terms, and how far a case is from making each of them true.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace robust {

// What a runner measures of one term in one case. For a comparison it is the left side less the right, and
// NaN if they are unordered; for any other term, 1 or 0.
using Reading = double;
inline constexpr Reading unweighed = 0x1p1023;  // The term could not be evaluated.

// Asks whether `reading RELATION offset`.
struct Probe {
  enum class Relation : std::uint8_t { is_true, equal, unequal, less, at_most, greater, at_least };

  std::uint32_t term = 0;
  Relation relation = Relation::is_true;
  int offset = 0;

  static std::optional<Relation> relation_of(std::string_view mark);
  bool holds(Reading reading) const;
  auto operator<=>(const Probe&) const = default;
};

// A graph of conjunctions whose edges may negate. Equal formulas get the same wire.
class Circuit {
 public:
  enum class Wire : std::uint32_t { always, never };

  static constexpr double least_miss = 0.25;  // The distance of a formula that does not hold is no less.
  static constexpr double doubt = 1e-4;       // What an unweighed term adds, whichever way it is wanted.

  friend Wire operator!(Wire wire) { return Wire{static_cast<std::uint32_t>(wire) ^ 1}; }

  Wire probe(const Probe& asked);
  Wire undecided();  // Something that is not known before the call, and so may be either.
  Wire both(Wire first, Wire second);
  Wire either(Wire first, Wire second) { return !both(!first, !second); }

  // The branch distance of each wire: the sum of a conjunction's, and the least of a disjunction's.
  class Distances {
   public:
    double operator[](Wire wire) const { return of_wire_[static_cast<std::uint32_t>(wire)]; }

   private:
    friend class Circuit;
    std::vector<double> of_wire_;
  };
  void measure(std::span<const Reading> readings, Distances& into) const;

  struct Need {
    Probe probe;
    bool wanted = true;

    bool is_met(std::span<const Reading> readings) const;
    bool operator==(const Need&) const = default;
  };
  // Adds the probes that keep the wire from holding, the most promising first, until there are `most`.
  void add_needs(Wire wire, const Distances& distances, size_t most, std::vector<Need>& needs) const;

 private:
  struct Gate {
    enum class Kind : std::uint8_t { constant, probe, undecided, conjunction };

    Kind kind = Kind::constant;
    Probe probe;
    Wire first = Wire::always;
    Wire second = Wire::always;
  };

  Wire add(const Gate& gate);

  std::vector<Gate> gates_{1};  // Gate N has the wires 2N and, negated, 2N + 1.
  std::map<Probe, Wire> probes_;
  std::unordered_map<std::uint64_t, Wire> conjunctions_;
};

}  // namespace robust

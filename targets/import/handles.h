// How each kind of handle is made, used and destroyed with the library's own functions.
#pragma once

#include <span>

#include "targets/import/reading.h"

namespace robust::import {

// A call that takes or gives the handle as its parameter `at`, or else as its result.
struct Step {
  const Reading* reading = nullptr;
  std::optional<size_t> at;

  explicit operator bool() const { return reading != nullptr; }
};

struct Maker {
  Step constructor;
  Words kind;        // What sets it apart: "read" for a reader. Empty for a plain one.
  std::string mode;  // For a constructor that takes one, as fopen does.
  bool is_borrowed = false;
  bool is_doubtful = false;
  Step supplier;  // It gives the handle its input or its output.
  Step user;
  bool use_is_doubtful = false;
  Step destructor;

  std::string name() const;
};

struct Handle {
  std::string c;
  std::string name;  // Its shortest typedef, or its tag.
  Words words;
  std::vector<Maker> makers;     // The best first.
  std::set<Words> kinds;         // Also those that have no maker.
  bool kinds_are_types = false;  // Each has a destructor of its own, so hardly any function takes them all.
  bool holds_results = false;    // Another handle's function fills it.
  std::set<std::string> owners;  // The handles that it is made from.
};

class Handles {
 public:
  Handles(std::span<const Reading> readings, const Evidence& evidence);

  const std::map<std::string, Handle>& all() const { return handles_; }
  const Handle& of(const Use& use) const { return handles_.at(use.handle); }
  // The kinds that the names ask for. None if they do not tell.
  std::set<Words> kinds_for(const Reading& reading, const Use& use) const;
  // The one to use for an ordinary argument. Null if there is none.
  const Maker* maker_for(const Reading& reading, const Use& use) const;
  Step created_by(const Reading& reading) const;
  Step destroyed_by(const Reading& reading) const;
  const Reading* allocator_for(const Reading& releaser) const;  // Null if the library has none.
  bool supplies(const Reading& reading) const;

 private:
  struct Candidate {
    std::string handle;
    Maker maker;
  };

  bool does(const char* list, const Reading& reading) const;
  void note_type(const CType& type);
  bool constructs(const Reading& reading, const Handle& handle) const;
  Step given_by(const Reading& reading) const;
  std::string handle_in(const Step& step) const;
  Words meaning_of(const Reading& reading) const;
  Words kind_of(const Reading& reading, const Handle& handle) const;
  std::vector<Candidate> candidates();
  bool can_be_called(const Reading& reading, bool with_nulls) const;
  bool add_makers(std::vector<Candidate>& candidates, int leniency);
  bool fits(const Reading& reading, size_t at, const Maker& maker) const;
  void find_destructors();
  void find_steps(const Handle& handle, Maker& maker) const;

  std::span<const Reading> readings_;
  const Evidence& evidence_;
  Words prefix_;  // The words that nearly all functions have.
  std::map<std::string, Handle> handles_;
  std::map<const Reading*, size_t> destructors_;
};

}  // namespace robust::import

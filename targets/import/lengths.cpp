#include "targets/import/lengths.h"

#include <algorithm>

namespace robust::import {
namespace {

using Kind = CType::Kind;

class Pairing {
 public:
  Pairing(Reading& reading, const Vocabulary& vocabulary)
      : reading_(reading), uses_(reading.uses), vocabulary_(vocabulary) {}

  void run() {
    for (const Function::Access& access : reading_.function->accesses) {
      if (may_be_array(access.pointer) && uses_[access.length].type().is_whole_number())
        pair(access.pointer, access.length);
    }
    for_free_arrays([&](size_t array) {
      for (size_t length = 0; length < uses_.size(); ++length) {
        if (is_free(array) && may_be_length(length) && is_named_after(length, array)) pair(array, length);
      }
    });
    for_free_arrays([&](size_t array) {
      if (may_be_length(array + 1) && follows_as_length(array)) pair(array, array + 1);
    });
    for_free_arrays([&](size_t array) { pair_at_a_distance(array); });
    for (size_t array = uses_.size(); array-- > 0;) share_and_multiply(array);
  }

 private:
  template <typename Visit>
  void for_free_arrays(const Visit& visit) {
    for (size_t i = 0; i < uses_.size(); ++i) {
      if (is_free(i)) visit(i);
    }
  }

  bool says(const char* list, size_t at) const {
    return vocabulary_.says(std::string("parameters.") + list, uses_[at].words);
  }
  bool is_text(const CType& type) const {
    return is_wide_text(type) || (points_to_text(type, vocabulary_) && type.target->is_const);
  }
  bool is_free(size_t at) const { return may_be_array(at) && uses_[at].role == Role::number; }
  bool is_itself_a_length(size_t at) const {
    return says("length", at) && uses_[at].type().points_to(Kind::integer);
  }
  bool is_sized(size_t at) const { return is_like_a_size(*uses_[at].declared, vocabulary_); }

  bool may_be_array(size_t at) const {
    const Use& use = uses_[at];
    if (!use.type().is(Kind::pointer) || use.role == Role::fixed || use.role == Role::blank ||
        use.role == Role::handle)
      return false;
    return use.type().count <= 0 && use.role != Role::path && !is_stream(use.type()) &&
           !use.type().points_to(Kind::function) &&
           (use.type().target->size > 0 || use.type().points_to_bytes());
  }

  bool may_be_length(size_t at) const {
    if (at >= uses_.size() || uses_[at].role != Role::number) return false;
    const CType& type = uses_[at].type();
    return type.is(Kind::integer) ||
           (type.points_to(Kind::integer) && !type.target->is_const && is_sized(at));
  }

  // What the name says besides that it is a length, or besides a prefix for its type.
  Words stem(size_t at) const {
    Words words = uses_[at].words;
    std::erase_if(words, [&](const std::string& word) {
      return word.size() == 1 || vocabulary_.says("parameters.length", word);
    });
    if (words.size() > 1 && words[0].size() == 2 && !vocabulary_.says("parameters.input_side", words[0]))
      words.erase(words.begin());
    return words;
  }

  // dest and destLen, or zName and nName.
  bool is_named_after(size_t length, size_t array) const {
    if (length == array || !says("length", length) || is_itself_a_length(array)) return false;
    const std::string& own = uses_[array].declared->name;
    if (own.size() > 1 &&
        (uses_[length].declared->name == own + "len" || uses_[length].declared->name == own + "size"))
      return true;
    return !stem(length).empty() && stem(length) == stem(array);
  }

  bool follows_as_length(size_t array) const {
    const CType& type = uses_[array].type();
    const size_t length = array + 1;
    if (says("cookie", array) || is_itself_a_length(array)) return false;
    // The length of an array of pointers or of text that is const cannot be given back.
    if (uses_[length].type().is(Kind::pointer))
      return type.points_to_bytes() && !is_text(type) && !uses_[length].words.empty();
    if (uses_[length].words.empty()) return type.points_to_bytes();
    // nArguments and block_size measure something else.
    const bool measures_others = !stem(length).empty() && !says("contents", length) &&
                                 !says("input_side", length) && !says("output_side", length);
    const bool is_a_length = says("byte_length", length) && uses_[length].words[0] != "n";
    if ((is_text(type) || type.points_to(Kind::pointer)) && measures_others && !is_a_length &&
        !says("counts", length))
      return false;
    if (is_text(type) && says("counts", length) && measures_others) return false;
    if (is_text(type)) return says("label", array) ? says("byte_length", length) : is_sized(length);
    if (type.points_to(Kind::record)) return says("counts", length) || uses_[length].words == Words{"n"};
    return is_sized(length);
  }

  // (int n, void *p), or (void *p, int c, size_t n).
  void pair_at_a_distance(size_t array) {
    const CType& type = uses_[array].type();
    if (is_text(type) || says("cookie", array) || type.points_to(Kind::record) || is_itself_a_length(array))
      return;
    const auto fits = [&](size_t at) {
      return may_be_length(at) && uses_[at].type().is(Kind::integer) && is_sized(at);
    };
    const bool is_unnamed_room =
        array > 0 && type.plain == "char *" && uses_[array - 1].words.empty() && may_be_length(array - 1);
    if (array > 0 &&
        (is_unnamed_room || (fits(array - 1) && (type.points_to_bytes() || type.target->is_const ||
                                                 type.points_to(Kind::pointer))))) {
      pair(array, array - 1);
    } else if (type.points_to_bytes() && fits(array + 2) && uses_[array + 1].type().is_scalar()) {
      pair(array, array + 2);
      if (uses_[array + 1].type().size > 4) uses_[array].doubt = "its length is not evident";
    }
  }

  // (void *to, const void *from, size_t n), and (void *p, size_t size, size_t count).
  void share_and_multiply(size_t array) {
    Use& use = uses_[array];
    if (is_free(array) && array + 1 < uses_.size() && uses_[array + 1].lengths == std::vector{array + 2} &&
        !is_named_after(array + 2, array + 1) && !is_text(use.type()) && !says("cookie", array) &&
        use.type().target->size == uses_[array + 1].type().target->size &&
        !use.type().points_to(Kind::record)) {
      pair(array, array + 2);
      const bool is_its_peer = use.words.empty() || use.declared->name.size() <= 2 ||
                               says("input_side", array) || says("output_side", array);
      if (!use.type().points_to_bytes() || !is_its_peer) use.doubt = "its length is not evident";
    }
    if (use.lengths != std::vector{array + 1} || !use.type().points_to(Kind::nothing)) return;
    const bool counts =
        may_be_length(array + 2) && uses_[array + 2].type().is(Kind::integer) && is_sized(array + 2);
    if (counts && says("counts", array + 1) != says("counts", array + 2)) {
      pair(array, array + 2);
    } else if (says("counts", array + 1) && uses_[array + 1].words != Words{"count"}) {
      use.doubt = "the size of its elements is not evident";
    }
  }

  void pair(size_t array, size_t length) {
    uses_[array].role = Role::array;
    uses_[array].lengths.push_back(length);
    const bool by_reference = uses_[length].type().is(Kind::pointer);
    uses_[length].role = by_reference ? Role::length_at : Role::length;
    const bool may_be_result = by_reference && !uses_[array].type().target->is_const &&
                               !vocabulary_.says("given", uses_[length].sentences);
    const bool is_nameless = uses_[length].words.empty() && !is_sized(length);
    if (may_be_result || is_nameless || says("bits", length) || says("pieces", length) ||
        is_wide_text(uses_[array].type()))
      uses_[array].doubt = "its length is not evident";
  }

  Reading& reading_;
  std::vector<Use>& uses_;
  const Vocabulary& vocabulary_;
};

}  // namespace

bool points_to_text(const CType& type, const Vocabulary& vocabulary) {
  if (!type.points_to(Kind::character)) return false;
  // "u_char" is only a byte, and "xmlChar" a letter.
  return type.target->plain == "char" ||
         std::ranges::any_of(type.target->aliases, [&](const std::string& alias) {
           const Words words = words_in(alias);
           return words.size() > 1 && words[0].size() > 1 && vocabulary.says("types.text", words[1]);
         });
}

bool is_wide_text(const CType& type) {
  return type.points_to(Kind::integer) && type.target->is_const && has(type.target->aliases, "wchar_t");
}

bool is_like_a_size(const Variable& variable, const Vocabulary& vocabulary) {
  const Words words = words_in(variable.name);
  if (vocabulary.says("parameters.length", words)) return true;
  return !vocabulary.says("parameters.index", words) && !vocabulary.says("parameters.choice", words) &&
         vocabulary.says("types.size", words_in(variable.type));
}

void pair_lengths(Reading& reading, const Vocabulary& vocabulary) { Pairing(reading, vocabulary).run(); }

}  // namespace robust::import

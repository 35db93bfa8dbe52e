#include "classifiers/math_reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>

#include "classifiers/math_functions.h"

namespace robust {
namespace {

constexpr mpfr_prec_t widest = 128;
static_assert(GMP_NUMB_BITS == 64);

// An MPFR number that needs no allocation.
class Number {
 public:
  Number() { reset(widest); }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  void reset(mpfr_prec_t precision) {
    mpfr_custom_init_set(value_, MPFR_NAN_KIND, 0, precision, limbs_.data());
  }

  void assign(const Real& real) {
    reset(real.digits == 0 ? widest : real.digits);
    if (real.kind == Real::Kind::zero) mpfr_set_zero(value_, 1);
    if (real.kind == Real::Kind::infinite) mpfr_set_inf(value_, 1);
    if (real.kind == Real::Kind::finite) {
      std::array<mp_limb_t, 2> digits{real.low, real.high};
      mpz_t significand;
      mpfr_set_z_2exp(value_, mpz_roinit_n(significand, digits.data(), 2), real.exponent, MPFR_RNDN);
    }
    mpfr_setsign(value_, value_, real.negative, MPFR_RNDN);
  }

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }

 private:
  std::array<mp_limb_t, widest / GMP_NUMB_BITS> limbs_{};
  mpfr_t value_;
};

// A binary format of IEC 60559. Exponents are MPFR's, for a significand from 1/2 up to 1.
struct Format {
  mpfr_prec_t digits;
  mpfr_exp_t highest;

  explicit Format(const Real& real)
      : digits(real.digits),
        highest(real.digits <= 24   ? 128
                : real.digits <= 53 ? 1024
                                    : 16384) {}

  mpfr_exp_t least_normal() const { return 3 - highest; }
};

// Turns a number rounded to the format's digits into one of the format: overflowed, or subnormal.
void fit(mpfr_ptr number, int ternary, const Format& format, mpfr_rnd_t direction) {
  if (!mpfr_regular_p(number)) return;
  if (mpfr_get_exp(number) >= format.least_normal() && mpfr_get_exp(number) <= format.highest) return;
  mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
  mpfr_set_emin(format.least_normal() - format.digits + 1);
  mpfr_set_emax(format.highest);
  mpfr_subnormalize(number, mpfr_check_range(number, ternary, direction), direction);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
}

bool same_sign(mpfr_srcptr a, mpfr_srcptr b) { return (mpfr_signbit(a) != 0) == (mpfr_signbit(b) != 0); }

bool identical(mpfr_srcptr a, mpfr_srcptr b) {
  return mpfr_nan_p(a) ? mpfr_nan_p(b) : mpfr_equal_p(a, b) && same_sign(a, b);
}

// Whether `given` is the infinity, or the largest number, that an overflow in that direction gives.
bool is_overflow(mpfr_srcptr given, const Format& format, mpfr_rnd_t direction) {
  if (mpfr_inf_p(given)) return true;
  Number rounded;
  rounded.reset(format.digits);
  mpfr_set_si_2exp(rounded.get(), mpfr_signbit(given) ? -1 : 1, format.highest, MPFR_RNDN);
  fit(rounded.get(), 0, format, direction);
  return mpfr_equal_p(given, rounded.get()) != 0;
}

// MPFR keeps constants such as pi for each thread.
struct ThreadCache {
  ~ThreadCache() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

const MathFunction& function_named(const std::string& name, std::size_t arguments, std::size_t results) {
  const MathFunction* function = find_math_function(name);
  if (function == nullptr) throw std::runtime_error(fmt::format("there is no reference for \"{}\"", name));
  if (arguments != function->arguments && arguments != function->arguments + 1) {
    throw std::runtime_error(fmt::format(
        "the reference \"{}\" needs {} in `of`, or one more for the rounding direction, but has {}", name,
        function->arguments, arguments));
  }
  if (results != function->results) {
    throw std::runtime_error(fmt::format("the reference \"{}\" needs {} in `gives`, but has {}", name,
                                         function->results, results));
  }
  return *function;
}

}  // namespace

class MathReference::Judge {
 public:
  Judge(const MathFunction& function, double ulps) : function_(function), ulps_(ulps) {}

  bool agrees(std::span<const Real> of, std::span<const Real> gives) {
    thread_local ThreadCache cache;
    mpfr_rnd_t direction = of.size() > function_.arguments ? direction_of(of.back()) : MPFR_RNDN;
    of = of.first(function_.arguments);
    for (std::size_t i = 0; i < gives.size(); ++i) given_[i].assign(gives[i]);
    return ulps_ == 0 ? correctly_rounded(of, gives, direction) : close_enough(of, gives, direction);
  }

 private:
  struct Answer {
    std::array<Number, most_math_results> results;
    Evaluation evaluation;
  };
  using Key = std::array<std::uint64_t, 3 * most_math_arguments>;

  mpfr_rnd_t direction_of(const Real& real) {
    constexpr std::array directions{MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    scratch_.assign(real);
    unsigned long index = mpfr_get_ui(scratch_.get(), MPFR_RNDZ);
    if (index >= directions.size()) {
      throw std::runtime_error(fmt::format("{} is no rounding direction: use 0 to 3", index));
    }
    return directions[index];
  }

  void evaluate(Answer& answer, std::span<const Real> of, std::span<const Real> gives, mpfr_rnd_t direction) {
    answer.evaluation = {.direction = direction};
    for (std::size_t i = 0; i < of.size(); ++i) {
      arguments_[i].assign(of[i]);
      answer.evaluation.in[i] = arguments_[i].get();
    }
    // Whole tolerances need few extra digits, and MPFR is quickest within one or two limbs.
    mpfr_prec_t extra = ulps_ == 0 ? 0 : 6;
    for (std::size_t i = 0; i < most_math_results; ++i) {
      mpfr_prec_t digits = i < gives.size() ? gives[i].digits : 0;
      answer.results[i].reset(digits == 0 ? widest : std::min(digits + extra, widest));
      answer.evaluation.out[i] = answer.results[i].get();
    }
    function_.evaluate(answer.evaluation);
  }

  bool correctly_rounded(std::span<const Real> of, std::span<const Real> gives, mpfr_rnd_t direction) {
    evaluate(latest_, of, gives, direction);
    const Evaluation& evaluation = latest_.evaluation;
    if (evaluation.out_of_reach) return all_numbers(gives);
    for (std::size_t i = 0; i < gives.size(); ++i) {
      mpfr_ptr exact = evaluation.out[i];
      if (gives[i].digits == 0) {
        if (!mpfr_equal_p(exact, given_[i].get())) return false;
        continue;
      }
      fit(exact, evaluation.ternary[i], Format(gives[i]), evaluation.direction);
      if (!identical(exact, given_[i].get())) return false;
    }
    return true;
  }

  static bool all_numbers(std::span<const Real> reals) {
    return std::ranges::none_of(reals, [](const Real& real) { return real.kind == Real::Kind::nan; });
  }

  // One evaluation serves every rounding direction.
  const Evaluation& remembered(std::span<const Real> of, std::span<const Real> gives) {
    constexpr std::size_t most_answers = 1 << 14;
    Key key{};
    for (std::size_t i = 0; i < of.size(); ++i) {
      key[3 * i] = of[i].high;
      key[3 * i + 1] = of[i].low;
      key[3 * i + 2] = std::uint64_t{static_cast<std::uint32_t>(of[i].exponent)} << 32 |
                       std::uint64_t{gives[0].digits} << 16 | static_cast<std::uint64_t>(of[i].kind) << 8 |
                       std::uint64_t{of[i].negative};
    }
    if (answers_.size() >= most_answers) answers_.clear();
    auto [place, is_new] = answers_.try_emplace(key);
    if (is_new) evaluate(place->second, of, gives, MPFR_RNDN);
    return place->second.evaluation;
  }

  bool close_enough(std::span<const Real> of, std::span<const Real> gives, mpfr_rnd_t direction) {
    const Evaluation& evaluation = remembered(of, gives);
    if (evaluation.out_of_reach) return all_numbers(gives);
    bool special = std::ranges::any_of(of, [](const Real& real) { return real.kind != Real::Kind::finite; });
    for (std::size_t i = 0; i < gives.size(); ++i) {
      mpfr_srcptr exact = evaluation.out[i], given = given_[i].get();
      bool prescribed =
          evaluation.ternary[i] == 0 && (!mpfr_regular_p(exact) || (special && !function_.complex));
      const bool has_nan = mpfr_nan_p(exact) || mpfr_nan_p(given);
      bool right = false;
      if (gives[i].digits == 0) {
        right = mpfr_equal_p(exact, given) != 0;
      } else if (!has_nan && function_.complex && prescribed && sign_is_open(of, evaluation, i)) {
        right = mpfr_cmpabs(exact, given) == 0;
      } else if (has_nan || (prescribed && (!function_.complex || has_prescribed_parts(of, exact)))) {
        right = identical(exact, given);
      } else {
        right = within_tolerance(evaluation, i, Format(gives[i]), direction);
      }
      if (!right) return false;
    }
    return true;
  }

  // Annex G of ISO C leaves a sign open only beside a NaN, or where it would be that of sin(infinity).
  static bool sign_is_open(std::span<const Real> of, const Evaluation& evaluation, std::size_t part) {
    bool all_infinite =
        std::ranges::all_of(of, [](const Real& real) { return real.kind == Real::Kind::infinite; });
    return !all_numbers(of) || mpfr_nan_p(evaluation.out[1 - part]) ||
           (all_infinite && mpfr_zero_p(evaluation.out[part]));
  }

  // Annex G gives a part as exactly zero only at the origin and at infinity, and nothing for a power.
  static bool has_prescribed_parts(std::span<const Real> of, mpfr_srcptr exact) {
    auto count = [&](Real::Kind kind) { return std::ranges::count(of, kind, &Real::kind); };
    return mpfr_inf_p(exact) ||
           (of.size() == 2 && (count(Real::Kind::zero) == 2 || count(Real::Kind::infinite) > 0));
  }

  bool within_tolerance(const Evaluation& evaluation, std::size_t index, const Format& format,
                        mpfr_rnd_t direction) {
    mpfr_srcptr exact = evaluation.out[index], given = given_[index].get();
    if (mpfr_inf_p(exact) || (mpfr_regular_p(exact) && mpfr_get_exp(exact) > format.highest + 1)) {
      return same_sign(exact, given) && is_overflow(given, format, direction);
    }
    if (!function_.complex && !evaluation.least_scale && !same_sign(exact, given)) return false;

    mpfr_exp_t scale =
        std::max(format.least_normal(), evaluation.least_scale.value_or(format.least_normal()));
    for (std::size_t i = 0; i < function_.results; ++i) {
      if ((i == index || function_.complex) && mpfr_regular_p(evaluation.out[i])) {
        scale = std::max(scale, mpfr_get_exp(evaluation.out[i]));
      }
    }
    scratch_.reset(widest);
    mpfr_ptr error = scratch_.get();
    if (mpfr_regular_p(exact) && mpfr_get_exp(exact) > format.highest && same_sign(exact, given) &&
        is_overflow(given, format, direction)) {
      return true;
    }
    if (mpfr_inf_p(given)) {
      mpfr_set_si_2exp(error, mpfr_sgn(given), format.highest, MPFR_RNDN);
      given = error;
    }
    mpfr_sub(error, given, exact, MPFR_RNDN);
    mpfr_mul_2si(error, error, format.digits - scale, MPFR_RNDN);
    mpfr_abs(error, error, MPFR_RNDN);
    return mpfr_get_d(error, MPFR_RNDN) <= ulps_;
  }

  const MathFunction& function_;
  double ulps_;
  std::array<Number, most_math_arguments> arguments_;
  std::array<Number, most_math_results> given_;
  Number scratch_;
  Answer latest_;
  std::map<Key, Answer> answers_;
};

MathReference::MathReference(const std::string& name, std::size_t arguments, std::size_t results, double ulps)
    : judge_(std::make_unique<Judge>(function_named(name, arguments, results), ulps)) {
  if (!(ulps >= 0)) throw std::runtime_error(fmt::format("`ulps` must be 0 or more, but is {}", ulps));
}

MathReference::MathReference(MathReference&&) noexcept = default;
MathReference& MathReference::operator=(MathReference&&) noexcept = default;
MathReference::~MathReference() = default;

bool MathReference::agrees(std::span<const Real> of, std::span<const Real> gives) {
  return judge_->agrees(of, gives);
}

}  // namespace robust

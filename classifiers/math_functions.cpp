#include "classifiers/math_functions.h"

#include <mpc.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace robust {
namespace {

// Scaling by this power of two takes any number beyond the range of every format.
constexpr long beyond_every_format = 40'000;

template <auto function>
void unary(Evaluation& e) {
  e.ternary[0] = function(e.out[0], e.in[0], e.direction);
}

template <auto function>
void binary(Evaluation& e) {
  e.ternary[0] = function(e.out[0], e.in[0], e.in[1], e.direction);
}

// These give a whole number that the format holds, and so involve no second rounding.
template <auto function>
void whole(Evaluation& e) {
  function(e.out[0], e.in[0]);
}

void nearby_whole(Evaluation& e) { mpfr_rint(e.out[0], e.in[0], e.direction); }

void fused_multiply_add(Evaluation& e) {
  e.ternary[0] = mpfr_fma(e.out[0], e.in[0], e.in[1], e.in[2], e.direction);
}

void scale(Evaluation& e) {
  long power = std::clamp(mpfr_get_si(e.in[1], MPFR_RNDZ), -beyond_every_format, beyond_every_format);
  e.ternary[0] = mpfr_mul_2si(e.out[0], e.in[0], power, e.direction);
}

void exponent(Evaluation& e) {
  if (mpfr_regular_p(e.in[0])) {
    mpfr_set_si(e.out[0], mpfr_get_exp(e.in[0]) - 1, MPFR_RNDN);
  } else if (mpfr_zero_p(e.in[0])) {
    mpfr_set_inf(e.out[0], -1);
  } else {
    mpfr_abs(e.out[0], e.in[0], MPFR_RNDN);
  }
}

void fraction_and_exponent(Evaluation& e) {
  mpfr_exp_t power = 0;
  mpfr_frexp(&power, e.out[0], e.in[0], MPFR_RNDN);
  mpfr_set_si(e.out[1], power, MPFR_RNDN);
}

void fraction_and_whole(Evaluation& e) { mpfr_modf(e.out[1], e.out[0], e.in[0], MPFR_RNDN); }

// C promises only the quotient's sign and three lowest bits.
void remainder_and_quotient(Evaluation& e) {
  long quotient = 0;
  mpfr_remquo(e.out[0], &quotient, e.in[0], e.in[1], MPFR_RNDN);
  mpfr_set_si(e.out[1], quotient % 8, MPFR_RNDN);
}

// The neighbour is what a step too small for any format rounds to.
void step(Evaluation& e, int sign) {
  MPFR_DECL_INIT(nudge, 2);
  e.direction = sign > 0 ? MPFR_RNDU : MPFR_RNDD;
  if (mpfr_inf_p(e.in[0]) && mpfr_sgn(e.in[0]) != sign) {
    mpfr_set_si_2exp(e.out[0], -sign, beyond_every_format, MPFR_RNDN);
    return;
  }
  mpfr_set_si_2exp(nudge, sign, -beyond_every_format, MPFR_RNDN);
  e.ternary[0] = mpfr_add(e.out[0], e.in[0], nudge, e.direction);
}

void step_toward(Evaluation& e) {
  if (mpfr_unordered_p(e.in[0], e.in[1])) {
    mpfr_set_nan(e.out[0]);
  } else if (mpfr_equal_p(e.in[0], e.in[1])) {
    mpfr_set(e.out[0], e.in[1], MPFR_RNDN);
  } else {
    step(e, mpfr_less_p(e.in[0], e.in[1]) ? 1 : -1);
  }
}

void sine_and_cosine(Evaluation& e) {
  e.ternary = {mpfr_sin(e.out[0], e.in[0], e.direction), mpfr_cos(e.out[1], e.in[0], e.direction)};
}

// Left of zero it is a difference of logarithms, with two roots between each pair of poles.
void log_gamma(Evaluation& e) {
  int sign = 1;
  e.ternary[0] = mpfr_lgamma(e.out[0], &sign, e.in[0], e.direction);
  mpfr_set_si(e.out[1], sign, MPFR_RNDN);
  if (mpfr_signbit(e.in[0])) e.least_scale = 1;
}

// Beyond its order a Bessel function oscillates, with an amplitude near 1 / sqrt(x).
template <auto function>
void bessel(Evaluation& e, long order, mpfr_srcptr x) {
  constexpr long highest_order = 200;
  if (order == LONG_MIN || (mpfr_regular_p(x) && std::labs(order) > highest_order)) {
    e.out_of_reach = true;
    return;
  }
  // MPFR 4.2 takes minutes over a negative order with a large argument. An odd one only changes the sign.
  e.ternary[0] = function(e.out[0], std::labs(order), x, e.direction);
  if (order < 0 && order % 2 != 0) mpfr_neg(e.out[0], e.out[0], MPFR_RNDN);
  if (mpfr_regular_p(x) && mpfr_get_exp(x) >= 0 &&
      mpfr_cmpabs_ui(x, static_cast<unsigned long>(std::labs(order))) > 0) {
    e.least_scale = -mpfr_get_exp(x) / 2;
  }
}

template <auto function, long order>
void bessel_of_order(Evaluation& e) {
  bessel<function>(e, order, e.in[0]);
}

template <auto function>
void bessel_of_any_order(Evaluation& e) {
  bessel<function>(e, mpfr_get_si(e.in[0], MPFR_RNDZ), e.in[1]);
}

class Complex {
 public:
  explicit Complex(mpfr_prec_t precision) { mpc_init2(value_, precision); }
  Complex(mpfr_srcptr real, mpfr_srcptr imaginary) : Complex(mpfr_get_prec(real)) {
    mpc_set_fr_fr(value_, real, imaginary, MPC_RNDNN);
  }
  Complex(const Complex&) = delete;
  Complex& operator=(const Complex&) = delete;
  ~Complex() { mpc_clear(value_); }

  mpc_ptr get() { return value_; }

  void deliver(Evaluation& e, int ternary) {
    mpfr_set(e.out[0], mpc_realref(value_), MPFR_RNDN);
    mpfr_set(e.out[1], mpc_imagref(value_), MPFR_RNDN);
    e.ternary = {MPC_INEX_RE(ternary), MPC_INEX_IM(ternary)};
  }

 private:
  mpc_t value_;
};

// MPC rounds each part correctly, however small beside the other, so its time grows with the exponents.
bool within_reach(const Evaluation& e, std::size_t parts, mpfr_exp_t highest) {
  constexpr mpfr_exp_t lowest = -40;
  auto end = e.in.begin() + parts;
  if (!std::all_of(e.in.begin(), end, [](mpfr_srcptr part) { return mpfr_number_p(part); })) return true;
  return std::all_of(e.in.begin(), end, [&](mpfr_srcptr part) {
    return mpfr_zero_p(part) || (mpfr_get_exp(part) >= lowest && mpfr_get_exp(part) <= highest);
  });
}

template <auto function>
void complex_anywhere(Evaluation& e) {
  Complex result(mpfr_get_prec(e.out[0]));
  result.deliver(e, function(result.get(), Complex(e.in[0], e.in[1]).get(), MPC_RNDNN));
}

template <auto function, mpfr_exp_t highest = 40>
void complex_nearby(Evaluation& e) {
  e.out_of_reach = !within_reach(e, 2, highest);
  if (!e.out_of_reach) complex_anywhere<function>(e);
}

void complex_power(Evaluation& e) {
  e.out_of_reach = !within_reach(e, 4, 10);
  if (e.out_of_reach) return;
  Complex result(mpfr_get_prec(e.out[0]));
  result.deliver(
      e, mpc_pow(result.get(), Complex(e.in[0], e.in[1]).get(), Complex(e.in[2], e.in[3]).get(), MPC_RNDNN));
}

constexpr MathFunction functions[] = {
    {"acos", 1, 1, unary<mpfr_acos>},
    {"acosh", 1, 1, unary<mpfr_acosh>},
    {"asin", 1, 1, unary<mpfr_asin>},
    {"asinh", 1, 1, unary<mpfr_asinh>},
    {"atan", 1, 1, unary<mpfr_atan>},
    {"atan2", 2, 1, binary<mpfr_atan2>},
    {"atanh", 1, 1, unary<mpfr_atanh>},
    {"cacos", 2, 2, complex_nearby<mpc_acos>, true},
    {"cacosh", 2, 2, complex_nearby<mpc_acosh>, true},
    {"casin", 2, 2, complex_nearby<mpc_asin>, true},
    {"casinh", 2, 2, complex_nearby<mpc_asinh>, true},
    {"catan", 2, 2, complex_nearby<mpc_atan>, true},
    {"catanh", 2, 2, complex_nearby<mpc_atanh>, true},
    {"cbrt", 1, 1, unary<mpfr_cbrt>},
    {"ccos", 2, 2, complex_nearby<mpc_cos, 16>, true},
    {"ccosh", 2, 2, complex_nearby<mpc_cosh, 16>, true},
    {"ceil", 1, 1, whole<mpfr_ceil>},
    {"cexp", 2, 2, complex_nearby<mpc_exp, 16>, true},
    {"clog", 2, 2, complex_nearby<mpc_log, beyond_every_format>, true},
    {"clog10", 2, 2, complex_nearby<mpc_log10>, true},
    {"copysign", 2, 1, binary<mpfr_copysign>},
    {"cos", 1, 1, unary<mpfr_cos>},
    {"cosh", 1, 1, unary<mpfr_cosh>},
    {"cpow", 4, 2, complex_power, true},
    {"csin", 2, 2, complex_nearby<mpc_sin, 16>, true},
    {"csinh", 2, 2, complex_nearby<mpc_sinh, 16>, true},
    {"csqrt", 2, 2, complex_anywhere<mpc_sqrt>, true},
    {"ctan", 2, 2, complex_nearby<mpc_tan, 10>, true},
    {"ctanh", 2, 2, complex_nearby<mpc_tanh, 10>, true},
    {"erf", 1, 1, unary<mpfr_erf>},
    {"erfc", 1, 1, unary<mpfr_erfc>},
    {"exp", 1, 1, unary<mpfr_exp>},
    {"exp10", 1, 1, unary<mpfr_exp10>},
    {"exp2", 1, 1, unary<mpfr_exp2>},
    {"expm1", 1, 1, unary<mpfr_expm1>},
    {"fabs", 1, 1, unary<mpfr_abs>},
    {"fdim", 2, 1, binary<mpfr_dim>},
    {"floor", 1, 1, whole<mpfr_floor>},
    {"fma", 3, 1, fused_multiply_add},
    {"fmax", 2, 1, binary<mpfr_max>},
    {"fmin", 2, 1, binary<mpfr_min>},
    {"fmod", 2, 1, binary<mpfr_fmod>},
    {"frexp", 1, 2, fraction_and_exponent},
    {"hypot", 2, 1, binary<mpfr_hypot>},
    {"j0", 1, 1, bessel_of_order<mpfr_jn, 0>},
    {"j1", 1, 1, bessel_of_order<mpfr_jn, 1>},
    {"jn", 2, 1, bessel_of_any_order<mpfr_jn>},
    {"lgamma", 1, 1, log_gamma},
    {"lgamma_r", 1, 2, log_gamma},
    {"log", 1, 1, unary<mpfr_log>},
    {"log10", 1, 1, unary<mpfr_log10>},
    {"log1p", 1, 1, unary<mpfr_log1p>},
    {"log2", 1, 1, unary<mpfr_log2>},
    {"logb", 1, 1, exponent},
    {"modf", 1, 2, fraction_and_whole},
    {"nextafter", 2, 1, step_toward},
    {"nextdown", 1, 1, [](Evaluation& e) { step(e, -1); }},
    {"nextup", 1, 1, [](Evaluation& e) { step(e, 1); }},
    {"pow", 2, 1, binary<mpfr_pow>},
    {"remainder", 2, 1, binary<mpfr_remainder>},
    {"remquo", 2, 2, remainder_and_quotient},
    {"rint", 1, 1, nearby_whole},
    {"round", 1, 1, whole<mpfr_round>},
    {"roundeven", 1, 1, whole<mpfr_roundeven>},
    {"scalbn", 2, 1, scale},
    {"sin", 1, 1, unary<mpfr_sin>},
    {"sincos", 1, 2, sine_and_cosine},
    {"sinh", 1, 1, unary<mpfr_sinh>},
    {"sqrt", 1, 1, unary<mpfr_sqrt>},
    {"tan", 1, 1, unary<mpfr_tan>},
    {"tanh", 1, 1, unary<mpfr_tanh>},
    {"tgamma", 1, 1, unary<mpfr_gamma>},
    {"trunc", 1, 1, whole<mpfr_trunc>},
    {"y0", 1, 1, bessel_of_order<mpfr_yn, 0>},
    {"y1", 1, 1, bessel_of_order<mpfr_yn, 1>},
    {"yn", 2, 1, bessel_of_any_order<mpfr_yn>},
};

}  // namespace

const MathFunction* find_math_function(std::string_view name) {
  const auto* found = std::ranges::find(functions, name, &MathFunction::name);
  return found == std::end(functions) ? nullptr : found;
}

}  // namespace robust

#include "classifiers/math_reference.h"

#include <cfloat>
#include <cmath>
#include <limits>
#include <random>

#include "tests/testing.h"

using namespace robust;
using robust::testing::contains;
using robust::testing::error_of;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
enum Direction { to_nearest, toward_zero, upward, downward };

// Converts from whatever a runner might report.
struct Given : Real {
  template <typename T>
  Given(T typed) {
    auto value = static_cast<double>(typed);
    digits = std::is_floating_point_v<T> ? std::numeric_limits<T>::digits : 0;
    negative = std::signbit(value);
    kind = std::isnan(value)   ? Kind::nan
           : std::isinf(value) ? Kind::infinite
           : value == 0        ? Kind::zero
                               : Kind::finite;
    if (kind != Kind::finite) return;
    low = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), 64));
    exponent -= 64;
  }
};

bool agrees(const std::string& name, std::initializer_list<Given> of, std::initializer_list<Given> gives,
            double ulps = 0) {
  return MathReference(name, of.size(), gives.size(), ulps)
      .agrees(std::vector<Real>(of.begin(), of.end()), std::vector<Real>(gives.begin(), gives.end()));
}

}  // namespace

TEST_CASE("an unknown function or a wrong count is refused by name") {
  CHECK(contains(error_of([] { MathReference("sine", 1, 1, 1); }), "\"sine\""));
  CHECK(contains(error_of([] { MathReference("pow", 1, 1, 1); }), "needs 2 in `of`"));
  CHECK(contains(error_of([] { MathReference("frexp", 1, 1, 0); }), "needs 2 in `gives`"));
  CHECK(contains(error_of([] { MathReference("sin", 1, 1, -1); }), "`ulps`"));
  CHECK(contains(error_of([] { agrees("sqrt", {4.0, 7}, {2.0}); }), "no rounding direction"));
}

TEST_CASE("the hardware's square roots and differences agree, and their neighbours do not") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 500; ++i) {
    double x = std::ldexp(static_cast<double>(random() | 1), static_cast<int>(random() % 2000) - 1120);
    CAPTURE(x);
    CHECK(agrees("sqrt", {x}, {std::sqrt(x)}));
    CHECK_FALSE(agrees("sqrt", {x}, {std::nextafter(std::sqrt(x), 0.0)}));
    CHECK(agrees("fdim", {x, x / 3}, {x - x / 3}));
    CHECK(agrees("nextafter", {x, 0.0}, {std::nextafter(x, 0.0)}));
  }
}

TEST_CASE("an exact operation follows the rounding direction, into overflow and underflow") {
  CHECK(agrees("rint", {2.5, to_nearest}, {2.0}));
  CHECK(agrees("rint", {2.5, upward}, {3}));
  CHECK_FALSE(agrees("rint", {-0.25, upward}, {0.0}));
  CHECK(agrees("fma", {1.0, 1.0, -1.0, downward}, {-0.0}));
  CHECK(agrees("scalbn", {1.0, 5000, toward_zero}, {DBL_MAX}));
  CHECK(agrees("scalbn", {1.0F, 128}, {static_cast<float>(infinity)}));
  CHECK(agrees("scalbn", {3.0, -1075}, {2 * DBL_TRUE_MIN}));
  CHECK(agrees("scalbn", {1.0, -1075}, {0.0}));
  CHECK(agrees("nextup", {-infinity}, {-DBL_MAX}));
  CHECK(agrees("nextup", {-DBL_TRUE_MIN}, {-0.0}));
  CHECK(agrees("nextdown", {0.0F}, {-FLT_TRUE_MIN}));
}

TEST_CASE("every result of a function with two is checked") {
  CHECK(agrees("frexp", {8.0}, {0.5, 4}));
  CHECK_FALSE(agrees("frexp", {8.0}, {0.5, 3}));
  CHECK(agrees("modf", {-2.5}, {-0.5, -2.0}));
  CHECK(agrees("remquo", {-29.0, 3.0}, {1.0, -2}));
  CHECK(agrees("lgamma_r", {-0.5}, {1.2655121234846454, -1}, 4));
  CHECK_FALSE(agrees("lgamma_r", {-0.5}, {1.2655121234846454, 1}, 4));
}

TEST_CASE("a tolerance is counted in the last place of the result's format") {
  CHECK(agrees("exp2", {3.0}, {8 + 4 * 8 * DBL_EPSILON}, 4));
  CHECK_FALSE(agrees("exp2", {3.0}, {8 + 5 * 8 * DBL_EPSILON}, 4));
  CHECK(agrees("exp2", {3.0F}, {8 + 4 * 8 * FLT_EPSILON}, 4));
  CHECK(agrees("exp2", {-1074.0}, {3 * DBL_TRUE_MIN}, 4));
  CHECK(agrees("exp", {-1e300}, {0.0}, 4));
  CHECK_FALSE(agrees("exp", {-1e300}, {-0.0}, 4));
}

TEST_CASE("no tolerance applies to special values or to a clear overflow") {
  CHECK_FALSE(agrees("cos", {0.0}, {1 - DBL_EPSILON}, 4));
  CHECK_FALSE(agrees("sin", {-0.0}, {0.0}, 4));
  CHECK_FALSE(agrees("log", {0.0}, {-DBL_MAX}, 4));
  CHECK(agrees("log", {-1.0}, {not_a_number}, 4));
  CHECK_FALSE(agrees("log", {2.0}, {not_a_number}, 4));
  CHECK(agrees("exp", {1e300}, {infinity}, 4));
  CHECK_FALSE(agrees("exp", {1000.0}, {DBL_MAX}, 4));
  CHECK(agrees("exp", {1000.0, downward}, {DBL_MAX}, 4));
  CHECK_FALSE(agrees("exp", {700.0}, {infinity}, 4));
}

TEST_CASE("near a root of a Bessel function the error is measured against its amplitude") {
  CHECK(agrees("j0", {2.404825557695773}, {0.0}, 4));
  CHECK_FALSE(agrees("j0", {2.404825557695773}, {1e-10}, 4));
}

TEST_CASE("a negative order of a Bessel function is a matter of sign, also far from the origin") {
  CHECK(agrees("jn", {-3, 0x1p40}, {-jn(3, 0x1p40)}, 64));
  CHECK_FALSE(agrees("jn", {-3, 0x1p40}, {jn(3, 0x1p40)}, 64));
  CHECK(agrees("yn", {-2, 0x1p40}, {yn(2, 0x1p40)}, 64));
}

TEST_CASE("a complex result is measured against its larger part, on the right side of a cut") {
  CHECK(agrees("csqrt", {-4.0, -0.0}, {1e-17, -2.0}, 4));
  CHECK_FALSE(agrees("csqrt", {-4.0, -0.0}, {0.0, 2.0}, 4));
  CHECK(agrees("csqrt", {-infinity, not_a_number}, {not_a_number, -infinity}, 4));
  CHECK_FALSE(agrees("csqrt", {-infinity, 1.0}, {-0.0, infinity}, 4));
  CHECK(agrees("ctanh", {DBL_MAX, 1.0}, {1.0, 0.0}, 4));
  CHECK_FALSE(agrees("ctanh", {DBL_MAX, 1.0}, {not_a_number, 0.0}, 4));
}

TEST_CASE("a remembered answer belongs to its own arguments") {
  MathReference reference("cbrt", 1, 1, 1);
  for (double root : {2.0, -2.0, 4.0, 2.0}) {
    std::vector<Real> of{Given(root * root * root)};
    CHECK(reference.agrees(of, std::vector<Real>{Given(root)}));
    CHECK_FALSE(reference.agrees(of, std::vector<Real>{Given(-root)}));
  }
}

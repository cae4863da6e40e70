#include "io/panel/suspects.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <vector>

namespace panelboot {
namespace {

bool has_code(std::vector<double> values, double last, ValueKind kind = ValueKind::number) {
  values.push_back(last);
  Problems problems;
  find_codes(values, kind, {}, [](std::size_t) { return ""; }, problems);
  return !problems.empty();
}

TEST(Suspects, FindsTheCodesThatPublishersUse) {
  const std::vector shares{0.2, 0.25, 0.4, 0.5, 0.7};
  for (const double code :
       {-666666666.0, -222222222.0, -9999.0,       -999.0, -99.0,      -99.9,        -99.99,
        -9.99,        -88.0,        -9.0,          -8.0,   -1.0,       97.0,         99.0,
        99.9,         888.0,        998.0,         999.0,  9999.9,     99999.0,      9999998.0,
        -32768.0,     65535.0,      -2147483648.0, 1e20,   9.96921e36, -3.4028235e38}) {
    EXPECT_TRUE(has_code(shares, code)) << code;
  }
  const std::vector people{2300.0, 41000.0, 97000.0, 9.8e6};
  for (const double code : {-1.0, -99.0, -9999.0, 999999999.0})
    EXPECT_TRUE(has_code(people, code)) << code;
  EXPECT_TRUE(has_code({0, 1, 1, 0}, 99));
  EXPECT_TRUE(has_code({0, 3, 41}, 9999, ValueKind::count));
}

TEST(Suspects, LeavesLongTailsAndOrdinaryValues) {
  EXPECT_FALSE(has_code({0, 1, 0, 1}, -1));
  EXPECT_FALSE(has_code({0, 2, 3, 7, 9}, -1));
  EXPECT_FALSE(has_code({95.5, 96, 96.2}, 99));
  EXPECT_FALSE(has_code({-420, -35, 800}, -999));
  EXPECT_FALSE(has_code({0, 3, 11}, 99, ValueKind::count));
  EXPECT_FALSE(has_code({0, 0, 0}, 8982256));
  std::mt19937_64 random(7);
  for (int column = 0; column < 2000; ++column) {
    std::lognormal_distribution<double> tail(column % 40, 0.5 + column % 7 * 0.5);
    std::vector<double> values(60);
    for (double& value : values) value = column % 3 == 0 ? tail(random) : std::round(tail(random));
    EXPECT_FALSE(has_code(values, values[0])) << column;
  }
}

}  // namespace
}  // namespace panelboot

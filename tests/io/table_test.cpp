#include "io/table.hpp"

#include <gtest/gtest.h>

#include "core/missing.hpp"

namespace panelboot {
namespace {

TEST(Table, WritesNumbersExactlyAndMissingAsBlank) {
  EXPECT_EQ(to_csv({{"a", "b", "c"}, {{0.1 + 0.2, kMissing, -3.0}}}),
            "a,b,c\n0.30000000000000004,,-3\n");
}

TEST(Table, KeepsTextAsText) {
  EXPECT_EQ(to_csv({{"@x", "b"}, {{"=1+1", "Bristol, \"City\""}}}),
            "\"'@x\",b\n\"'=1+1\",\"Bristol, \"\"City\"\"\"\n");
}

}  // namespace
}  // namespace panelboot

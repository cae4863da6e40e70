#include "io/archive/archive.hpp"

#include <gmock/gmock.h>

#include "io/input_files.hpp"

namespace panelboot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// One complete record and one failed, and a plan that a later build might change.
class LaterPlan : public testing::Test {
 protected:
  LaterPlan() {
    Archive::create(files.path("earlier"), plan, nullptr);
    Archive archive(files.path("earlier"), Archive::Access::write);
    archive.write("draws", 0, [](std::span<double> values) {
      std::ranges::fill(values, 1.5);
      return Failure{};
    });
    archive.write("draws", 1, [](std::span<double> /*values*/) { return Failure{0}; });
  }

  std::string grow() const {
    const Archive earlier(files.path("earlier"), Archive::Access::read);
    return refusal([&] { Archive::create(files.path("later"), plan, &earlier); });
  }

  InputFiles files;
  Plan plan{.identity = {{"seed", "1"}},
            .stages = {{"draws", {"draw"}, {{2, 1}, {7, 8}}, {"North", "South"}, {"no data"}}}};
  Stage& stage = plan.stages[0];
};

TEST_F(LaterPlan, KeepsRecordsUnderMoreTasksAndALongerIdentity) {
  plan.identity["assessment_year"] = "known";
  stage.inputs = {{3, 1}, {7, 8, 9}};
  stage.columns[0] = "NORTH";
  ASSERT_EQ(grow(), "accepted");
  const Archive later(files.path("later"), Archive::Access::read);
  std::vector<double> values(2);
  EXPECT_EQ(later.read("draws", 0, values), Status::complete);
  EXPECT_THAT(values, ElementsAre(1.5, 1.5));
  EXPECT_EQ(later.failure("draws", 1), 0);
  EXPECT_THAT(later.unfinished("draws"), ElementsAre(2));
}

TEST_F(LaterPlan, MayNotReorderColumns) {
  stage.columns = {"South", "North"};
  EXPECT_THAT(grow(), HasSubstr("draws records are not those of this build"));
}

TEST_F(LaterPlan, MayNotChangeOrDropAFinishedDraw) {
  stage.inputs.values[1] = 9;
  EXPECT_THAT(grow(), HasSubstr("draws records are not those of this build"));
  stage.inputs = {{1, 1}, {7}};
  EXPECT_THAT(grow(), HasSubstr("draws records are not those of this build"));
}

}  // namespace
}  // namespace panelboot

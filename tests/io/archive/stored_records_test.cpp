#include "io/archive/stored_records.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <memory>

#include "input_files.hpp"

namespace panelboot {
namespace {

using testing::ElementsAre;
using testing::IsNan;

// One complete record and one failed, and a plan that a later run might change.
class LaterPlan : public testing::Test {
 protected:
  LaterPlan() {
    StoredRecords& records = make("earlier");
    records.write("draws", 0, std::vector{1.5, 2.5}, {}, false);
    records.write("draws", 1, std::vector{3.5, 4.5}, 0, false);
  }

  StoredRecords& make(const std::string& name) {
    write_layout(files.path(name), plan);
    archives.push_back(std::make_unique<Archive>(files.path(name), Archive::Access::write));
    return *made.emplace_back(std::make_unique<StoredRecords>(*archives.back(), plan.stages));
  }

  StoredRecords& grow() {
    StoredRecords& later = make("later");
    later.take_from(StoredRecords(*archives.front(), plan.stages));
    return later;
  }

  InputFiles files;
  Plan plan{.stages = {{.name = "draws",
                        .tasks = 2,
                        .columns = {"North", "South"},
                        .causes = {"no data"}}},
            .identity = {{"seed", "1"}}};
  Stage& stage = plan.stages[0];
  std::vector<std::unique_ptr<Archive>> archives;
  std::vector<std::unique_ptr<StoredRecords>> made;
  std::vector<double> values = std::vector<double>(2);
};

TEST_F(LaterPlan, KeepsRecordsUnderMoreTasksAndALongerIdentity) {
  plan.identity["assessment_year"] = "known";
  stage.tasks = 3;
  const StoredRecords& later = grow();
  EXPECT_EQ(later.read("draws", 0, values), Status::complete);
  EXPECT_THAT(values, ElementsAre(1.5, 2.5));
  EXPECT_EQ(later.failure("draws", 1), 0);
  EXPECT_EQ(later.read("draws", 2, values), Status::missing);
}

TEST_F(LaterPlan, SeesARecordThatIsWrittenAfterThoseBeforeItWereRead) {
  stage.tasks = 40;
  const StoredRecords& reader = grow();
  Archive same(files.path("later"), Archive::Access::write);
  StoredRecords writer(same, plan.stages);
  for (int task = 0; task < stage.tasks; ++task) {
    if (task >= 2) writer.write("draws", task, std::vector{task + 0.5, 0.0}, {}, false);
    ASSERT_NE(reader.read("draws", task, values), Status::missing) << task;
    EXPECT_EQ(values[0], task >= 2 ? task + 0.5 : 1.5 + 2 * task);
  }
}

TEST_F(LaterPlan, FindsColumnsByName) {
  stage.columns = {"SOUTH", "North"};
  grow().read("draws", 0, values);
  EXPECT_THAT(values, ElementsAre(2.5, 1.5));
}

TEST_F(LaterPlan, TakesNoRecordThatLacksAColumn) {
  stage.columns = {"North", "West"};
  EXPECT_EQ(grow().read("draws", 0, values), Status::missing);
}

TEST_F(LaterPlan, ReadsUnstoredColumnsOnlyFromATwin) {
  stage.stored = {true, false};
  plan.kept_whole["draws"] = {1};
  StoredRecords& records = make("later");
  records.write("draws", 0, std::vector{1.0, 2.0}, {}, true);
  records.write("draws", 1, std::vector{3.0, 4.0}, 0, true);
  records.write(whole_stage("draws"), 0, std::vector{3.0, 4.0}, 0, true);
  records.read("draws", 0, values);
  EXPECT_THAT(values, ElementsAre(1.0, IsNan()));
  EXPECT_EQ(records.read("draws", 1, values), Status::failed);
  EXPECT_THAT(values, ElementsAre(3.0, 4.0));
  EXPECT_THAT(records.to_keep_whole("draws"), ElementsAre(0, 1));
}

}  // namespace
}  // namespace panelboot

#include "io/panel/cohort_datasets.hpp"

#include "io/panel/saved_panel.hpp"

namespace panelboot::saved_panel {
namespace {

TEST_F(ReadCohort, HashesTheValuesReadAndNothingElse) {
  const auto hash = [&](const std::string& text) {
    return cohort_hashes(read(text), {}).at("panel");
  };
  for (const std::string& same :
       {replaced(clean(), "North", "NORTH"), replaced(clean(), "a1", "A1"),
        replaced(clean(), "Carlisle", "Caerliwelydd"), clean() + "D4,,North,2018,1,1,1,1,\n"}) {
    EXPECT_EQ(hash(same), hash(clean()));
  }
  for (const std::string& other :
       {saved(with_cell(5, kCount, "4")), saved(with_cell(5, kCount, "")),
        saved(with_cell(6, kMiles, "420.50000000001")), saved(with_cell(9, kEdition, "2020")),
        replaced(clean(), "C3", "C4"),
        replaced(clean(), "Carlisle,North", "Carlisle,South West")}) {
    EXPECT_NE(hash(other), hash(clean()));
  }
}

TEST_F(ReadCohort, ComesBackFromItsDatasets) {
  const Cohort cohort = read(clean() + "D4,Derby,North,2018,1,1,1,1,\n");
  const Cohort restored = cohort_from(to_datasets(cohort));
  EXPECT_EQ(shown(restored), shown(cohort));
  EXPECT_EQ(restored.years, cohort.years);
}

TEST_F(ReadCohort, ComesBackFromItsTable) {
  for (const bool available : {false, true}) {
    request.rules.available = available;
    const Cohort cohort =
        read(saved(with_cell(9, kIncome, available ? "" : "1e-7",
                             with_cell(8, kName, "=1+1", with_cell(9, kName, "=1+1")))));
    const std::string table = to_csv(cohort_table(cohort, request.rules.columns));
    EXPECT_THAT(table,
                testing::StartsWith(
                    "code,name,region,year,n,miles,edition,income\na1,Ynys Môn,North,2017,3,,,\n"));
    EXPECT_EQ(shown(read(table)), shown(cohort));
    EXPECT_EQ(read(table).absent, cohort.absent);
  }
}

TEST_F(ReadCohort, HashesTrainingValuesWhateverComesLater) {
  const std::string hash = training_hash(read(clean()), 2018);
  EXPECT_EQ(
      training_hash(read(saved(with_cell(9, kCount, "40", with_cell(9, kEdition, "1")))), 2018),
      hash);
  EXPECT_NE(training_hash(read(saved(with_cell(8, kCount, "40"))), 2018), hash);
}

}  // namespace
}  // namespace panelboot::saved_panel

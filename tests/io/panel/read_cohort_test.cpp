#include "io/panel/read_cohort.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "io/panel/cohort_datasets.hpp"
#include "io/panel/saved_panel.hpp"

namespace panelboot::saved_panel {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

TEST_F(ReadCohort, KeepsTheRequestedCellsInFoldedOrder) {
  EXPECT_EQ(shown(read(clean())), R"(a1|Ynys Môn|North
B2|Bristol, City of|South West
C3|Carlisle|North
edition [nan, 0, 1, nan, 0, 1, nan, 0, 1] ["2015", "2019"]
income [nan, 0.2, -0.25, nan, 0.17, 1.125, nan, 0.3, 0.4] []
miles [nan, 420.5, 430, nan, 900000, 1250000, nan, 500, 510] []
n [3, 0, 7, nan, 1234, 136, nan, 11, 12] []
)");
}

TEST_F(ReadCohort, TakesAnyLineEndingTitleOrPadding) {
  expect_clean("\ufeff" + clean());
  expect_clean(replaced(clean(), "\n", "\r\n"));
  expect_clean(replaced(clean(), "\n", "\r"));
  expect_clean(replaced(clean(), "\n", "\n\n,,,,,,,,\n"));
  expect_clean(replaced(clean(), "\n", ",,,\n"));
  expect_clean(replaced(clean(), "x\n", "x,\n"));
  expect_clean(clean().substr(0, clean().size() - 1));
  expect_clean("Table 1: n by code, year, region; 2017\n\n" + clean() + "\nSource: DfT, 2024\n");
  expect_clean("\"Table 1: n, by code\n" + clean());
  expect_clean("sep=;\n" + saved(clean_rows(), ';') + "Crown copyright;;;;;;;;\n");
  expect_clean(clean() + "NA,NA,NA,NA,NA,NA,NA,NA,NA\n");
  expect_clean(replaced(clean(), "C3,Carlisle,North,2018",
                        saved({clean_rows()[0]}) + "C3,Carlisle,North,2018"));
  expect_clean(saved(with_cell(3, kRemark, "5\" of snow")));
  expect_clean(saved(with_cell(3, kRemark, "two lines,\nof text")));
}

TEST_F(ReadCohort, TakesAnyDelimiterWithEitherDecimalMark) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    expect_clean(saved(clean_rows(), delimiter));
    expect_clean(saved(with_decimal_commas(), delimiter));
    expect_clean(
        saved(with_cell(3, kCount, "1,234", with_cell(4, kMiles, "1,250,000")), delimiter));
    expect_clean(saved(with_cell(4, kMiles, "1.250e+06", with_decimal_commas()), delimiter));
    expect_clean(saved(with_cell(4, kMiles, "1,250E+06"), delimiter));
    expect_clean(saved(with_cell(3, kCount, "1.234", with_decimal_commas()), delimiter));
  }
}

TEST_F(ReadCohort, TakesWhatRAndPandasWrite) {
  expect_clean(replaced(replaced(replaced(clean(), ",2018,", ",2018.0,"), ",136,", ",136.0,"),
                        ",2015,", ",2015.0,"));
  expect_clean(saved(with_cell(3, kMiles, "9e+05")));
  for (const char* mark : {"NA", "[x]", "[z]", ":", ".."})
    expect_clean(saved(with_cell(2, kCount, mark)));
  Rows rows = clean_rows();
  for (std::size_t r = 0; r < rows.size(); ++r)
    rows[r].insert(rows[r].begin(), r == 0 ? "\"\"" : fmt::format("\"{}\"", r));
  expect_clean(saved(rows));
  rows[0].erase(rows[0].begin());
  expect_clean(saved(rows, '\t'));
}

TEST_F(ReadCohort, ShowsTheUsualSpellingInAnyOrderOfRowsAndColumns) {
  Rows rows = with_cell(1, kYear, " Year\u00a0", with_cell(1, kCount, "N"));
  rows = with_cell(3, kRegion, " SOUTH  WEST ",
                   with_cell(6, kRegion, "north", with_cell(6, kCode, "A1", rows)));
  std::mt19937 random(5);
  for (int shuffle = 0; shuffle < 20; ++shuffle) {
    std::shuffle(rows.begin() + 1, rows.end(), random);
    const std::size_t column = random() % rows[0].size();
    for (Row& row : rows) std::swap(row[0], row[column]);
    expect_clean(saved(rows));
  }
}

TEST_F(ReadCohort, IgnoresEveryCellThatIsNotRead) {
  expect_clean(saved(with_cell(2, kMiles, "0", with_cell(2, kIncome, "1,5"))));
  expect_clean(clean() + repeated("C3,Other,Elsewhere,2021,-1.5,0,?,junk,x\n", 9));
  request.rules.exclude_areas = {"c3"};
  expect_clean(clean() + "C3,Carlisle,Elsewhere,2019,-1.5,0,1999,junk,x\nC3,Carlisle,,soon,,,,,\n");
}

TEST_F(ReadCohort, TellsApartColumnsThatDifferOnlyInCase) {
  expect_clean(saved(with_cell(1, kRemark, "N")));
  request.uses.push_back({"N", ValueKind::number, {2018}});
  EXPECT_THAT(error(clean()), EndsWith(R"(the protocol calls one column both "n" and "N")"));
}

TEST_F(ReadCohort, GivesEveryExclusionItsReason) {
  request.rules.exclude_areas = {"b2", "Z9"};
  const Cohort cohort = read(clean() +
                             "D4,Derby,North,2019,,1,2030,NA,x\nE5,Ely,,2018,1,1,1,1,x\n"
                             "E5,Ely,NA,2019,1,1,1,1,x\nF6,Fife,Far,1990,1,1,1,1,x\n");
  EXPECT_THAT(shown(cohort), EndsWith(R"(B2|Bristol, City of|listed in exclude_areas
D4|Derby|no row for 2018; no income for 2019; no n for 2019
E5|Ely|no region
F6|Fife|no row for 2018-2019
Z9||listed in exclude_areas, but not in the panel
)"));
  EXPECT_EQ(cohort.regions, Row{"North"});
  EXPECT_EQ(cohort.columns.at("edition").labels, (Row{"2015", "2019"}));
}

TEST_F(ReadCohort, RefusesAnAreaOfTotalsUnlessItIsExcluded) {
  const std::string text =
      clean() + "Total,,North,2018,1245,1,2015,1,x\nTotal,,North,2019,155,1,2019,1,x\n";
  EXPECT_THAT(error(text), HasSubstr(R"(area "Total" looks like a total of the others)"));
  request.rules.exclude_areas = {"Total"};
  EXPECT_EQ(read(text).columns.at("miles").values.size(),
            read(clean()).columns.at("miles").values.size());
}

TEST_F(ReadCohort, NamesThePlaceAndValueOfEveryBadCellAtOnce) {
  Rows rows = with_cell(3, kCount, "-4", with_cell(3, kMiles, "0", with_cell(4, kCount, "2.5")));
  rows = with_cell(4, kIncome, "high",
                   with_cell(7, kRegion, "East", with_cell(9, kEdition, "2015", rows)));
  rows.push_back(rows[7]);
  rows.push_back({"", "", "North", "2018", "1", "1", "1", "1", ""});
  rows.push_back({"Total", "", "", "", "1403", "", "", "", ""});
  EXPECT_EQ(
      replaced(error(replaced(saved(rows), "\n", "\r\n")), files.path("panel.csv").string() + ", ",
               ""),
      R"(line 3, column "n": "-4" is a negative count; if it stands for no value, list it in the protocol's key "missing"
line 3, column "miles": "0" is an exposure that is not above zero; "cohort": "available" leaves such rows out
line 4, column "n": "2.5" is not a whole count
line 4, column "income": "high" is not a number; if it stands for no value, list it in the protocol's key "missing"
line 7, column "region": "East" puts area "a1" in two regions: line 5 has "North"
line 10, column "code": "C3" has a duplicate row for 2018: the first is on line 8
line 11, column "code": "" is no area code
line 12, column "year": "" is no year; if this row holds totals or units, remove it
line 9, column "income": 0.4 varies within area "C3" and vintage "2015": line 8 has 0.3)");
}

TEST_F(ReadCohort, RefusesWhatIsAmbiguousOrBroken) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {saved(with_cell(1, kMiles, "milse")),
       R"(line 1: there is no column "miles"; the nearest is "milse")"},
      {saved(with_cell(1, kRemark, "income")), R"(columns 8 and 9 are both called "income")"},
      {replaced(clean(), "ô", "\xf4"),
       R"(line 5: the text is not UTF-8 (byte 0xF4 after "Ynys M"))"},
      {std::string("\xff\xfe"
                   "c\0o\0",
                   6),
       "line 1: the text is not UTF-8"},
      {"PK\x03\x04", "unzip it, or save it as CSV"},
      {"\n \n", "has no header row"},
      {saved({clean_rows()[0]}), "no row of data names an area"},
      {saved({clean_rows()[0], clean_rows()[1]}), "the cohort is empty"},
      {replaced(clean(), ",1234,", ",1,234,"),
       "line 3: the row has 10 cells, but the header has 9"},
      {replaced(replaced(clean(), ",1234,", ",1,234,"), "x\n", "\n"),
       "line 3: the row has more cells"},
      {replaced(clean(), ",1234,", ","), "line 3: the row has 8 cells"},
      {clean() + "D4,Derby,North,2018,1", "line 10: the row has 5 cells"},
      {saved(with_cell(8, kName, "\"Carlisle")), "line 8: a quote is not closed"},
      {saved(with_cell(6, kName, "\"Ynys", with_cell(8, kName, "Carlisle\""))),
       "line 6: a quote is not closed"},
      {saved(with_cell(3, kMiles, "90,50")), "\"90,50\" does not have the decimal point"},
      {saved(with_cell(3, kCount, "-")), "\"-\" is not a number"},
      {saved(with_cell(3, kCount, "1e13")), "is too large for a count"},
      {saved(with_cell(3, kIncome, "1e300")), "\"1e300\" is too large"},
      {saved(with_cell(3, kYear, "2018/19")), "\"2018/19\" is not a number"},
      {saved({clean_rows()[0], {"A", "A", "R", "2018", "1", "1.234", "1", "1", ""}}, ';'),
       R"(line 2, column "miles": "1.234" may hold a decimal mark or a thousands)"},
      {"code,name,\"region,year\n" + clean().substr(clean().find("a1")),
       "line 1: a quote is not closed"},
      {"code,name,region,n 2018,n 2019\nA,A,R,1,2\n",
       R"(years seem to be columns ("n 2018" to "n 2019"))"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(error(text), HasSubstr(message));
  EXPECT_THAT(refusal([&] { read_cohort(files.path("absent"), request); }),
              HasSubstr("No such file"));
  EXPECT_THAT(refusal([&] { read_cohort(files.path(""), request); }), HasSubstr("Is a directory"));
}

TEST_F(ReadCohort, ListsWhoIsLeftOutWhenTheCohortIsNotAsExpected) {
  request.rules.expected_areas = 3;
  const std::string message = error(saved(with_cell(9, kCount, "")));
  EXPECT_THAT(message, HasSubstr("the cohort has 2 areas, but expected_areas is 3"));
  EXPECT_THAT(message, EndsWith("left out C3 Carlisle: no n for 2019"));
}

TEST_F(ReadCohort, StopsAtItsLimits) {
  EXPECT_THAT(error(repeated(",", 30'000)), HasSubstr("limit of 20000 columns"));
  EXPECT_THAT(error(clean() + '"' + repeated(std::string(1000, 'a'), 11'000)),
              HasSubstr("line 10: the row is longer"));
  EXPECT_THAT(error(saved(with_cell(3, kCode, repeated("a", 501)))),
              HasSubstr("limit of 500 bytes"));
  EXPECT_THAT(error(clean() + repeated("a1,,North,2018\n", 25)), EndsWith("... and 5 more"));
  EXPECT_THAT(error(clean() + repeated("a1,,North,2018,1,1,1,1,\n", 25)),
              EndsWith("the first is on line 6 (and 24 more in this column)"));
  std::string regions = clean();
  std::string labels = clean();
  for (int i = 0; i < 1000; ++i) {
    regions += fmt::format("{0},,{0},2018,1,1,1,1,\n{0},,{0},2019,1,1,1,1,\n", i);
    labels += fmt::format("{0},,North,2018,1,1,{0},1,\n", i);
  }
  EXPECT_THAT(error(regions), HasSubstr("1002 regions, more than the limit of 1000"));
  EXPECT_THAT(error(labels), HasSubstr("limit of 1000 different labels"));
}

TEST_F(ReadCohort, TakesAnAwaitedYearWholeOrNotAtAll) {
  await_2020();
  const std::string counts = "a1,New,Other,2020,1,5,,,\nB2,,,2020,2,6,,,\n";
  expect_clean(clean() + "a1,,North,2020,,5,,,\n");
  EXPECT_THAT(error(clean() + counts), HasSubstr(R"(area "C3" has no row for 2020, though 2 of)"));
  EXPECT_THAT(error(clean() + counts + "C3,,,2020,3,,,,\n"),
              HasSubstr(R"(line 12, column "miles": area "C3" has no miles)"));

  const Cohort come = read(clean() + counts + "C3,,,2020,3,7,,,\n");
  EXPECT_EQ(come.values("n", 2020), (std::vector<double>{1, 2, 3}));
  const auto before = cohort_hashes(read(clean()), 2020);
  const auto after = cohort_hashes(come, 2020);
  EXPECT_EQ(before.size(), 1);
  EXPECT_EQ(after.at("panel"), before.at("panel"));
  EXPECT_NE(
      after.at("assessment_year"),
      cohort_hashes(read(clean() + counts + "C3,,,2020,4,7,,,\n"), 2020).at("assessment_year"));
}

TEST_F(ReadCohort, LetsTheWholeFileDecideItsDecimalMark) {
  const auto miles = [&](const std::string& remark, int plain_rows = 0) {
    std::string text = "code,name,region,year,n,miles,edition,income,remark\n";
    for (int a = 0; a <= plain_rows; ++a) {
      for (const int year : {2018, 2019}) {
        text += fmt::format("A{},,R,{},419,4.304,1,1,{}\n", a, year, a == 0 ? remark : "");
      }
    }
    return text;
  };
  EXPECT_EQ(read(miles("\"0,9691\"")).values("miles", 2018)[0], 4304);
  EXPECT_EQ(read(miles("0.9691")).values("miles", 2018)[0], 4.304);
  EXPECT_EQ(read(miles("")).values("miles", 2018)[0], 4.304);
  EXPECT_THAT(error(miles("\"1,5\"", 30)), HasSubstr("other numbers do not tell which"));
  request.rules.reserved_years = {2017};
  EXPECT_EQ(read(miles("") + "A0,,R,2017,\"0,5\",1,1,1,\n").values("miles", 2018)[0], 4.304);
}

TEST_F(ReadCohort, JoinsCodesThatLostTheirZeros) {
  const std::string padded = replaced(replaced(clean(), "C3", "0070"), "B2", "65");
  const std::string mixed = replaced(padded, "0070,Carlisle,North,2019", "70,Carlisle,North,2019");
  EXPECT_EQ(shown(read(mixed)), shown(read(padded)));
  EXPECT_EQ(read(mixed).areas[0].code, "0070");
  EXPECT_THAT(error(padded + "70,Carlisle,North,2019,12,510,2019,0.4,x\n"),
              HasSubstr("duplicate row for 2019"));
  EXPECT_EQ(places_among({"065", "70"}, read(padded).areas),
            (std::vector<std::optional<std::size_t>>{1, 0, {}}));
}

TEST_F(ReadCohort, TakesAPublishersMarksOnlyWhenTold) {
  const std::string blank = shown(read(saved(with_cell(9, kIncome, ""))));
  for (const std::string mark : {"-666666666", "-999.9", "Suppressed", "<5", "*", "-"}) {
    const std::string text = saved(with_cell(9, kIncome, mark));
    request.rules.missing = {"-1234"};
    EXPECT_THAT(error(text), HasSubstr(R"(line 9, column "income")"));
    EXPECT_THAT(error(text), HasSubstr(R"(key "missing")"));
    request.rules.missing = {mark};
    EXPECT_EQ(shown(read(text)), blank);
  }
  request.rules.not_missing = {999};
  EXPECT_EQ(read(saved(with_cell(9, kIncome, "999"))).values("income", 2019)[2], 999);
}

TEST_F(ReadCohort, NamesATextColumnOnceAndReadsItAsCategories) {
  request.uses.push_back({"region", ValueKind::number, {2018, 2019}});
  const std::string message = error(clean());
  EXPECT_THAT(message, HasSubstr(R"({"column": "region", "categorical": true} (and 5 more)"));
  EXPECT_EQ(message.find('\n'), std::string::npos);
  request.rules.categorical["region"] = {};
  const Cohort cohort = read(clean());
  EXPECT_EQ(cohort.expanded(Row{"income", "region"}), (Row{"income", "region=South West"}));
  EXPECT_EQ(cohort.values("region=South West", 2018), (std::vector<double>{0, 1, 0}));

  request.rules.categorical["region"] = {"East", "NORTH", "South West"};  // as a model has them
  EXPECT_EQ(read(clean()).values("region=NORTH", 2018), (std::vector<double>{1, 0, 1}));
  request.rules.categorical["region"] = {"East", "North"};
  EXPECT_THAT(error(clean()), HasSubstr(R"(line 3, column "region": the model does not know)"));
}

TEST_F(ReadCohort, KeepsEveryWholeRowOfAnAvailableCohort) {
  request.rules.available = true;
  const Cohort cohort = read(saved(with_cell(9, kIncome, "", with_cell(6, kMiles, "0"))));
  EXPECT_TRUE(cohort.exclusions.empty());
  EXPECT_EQ(cohort.absent,
            (std::vector<bool>{false, true, false, false, false, false, false, false, true}));
  EXPECT_EQ(cohort.values("n", 2019)[2], 12);  // still history
  EXPECT_THAT(error(saved(with_cell(7, kMiles, "0"))), HasSubstr("in a row with events"));
}

TEST_F(ReadCohort, ChecksTheListOfExpectedAreas) {
  request.rules.expected_codes = {"A1", "b2", "C3"};
  expect_clean(clean());
  const std::string message = error(replaced(clean(), "C3", "C4"));
  EXPECT_THAT(message, HasSubstr(R"("C4" is in the cohort, but not in expected_areas)"));
  EXPECT_THAT(message, HasSubstr(R"("C3" is in expected_areas, but the panel lacks it)"));
}

}  // namespace
}  // namespace panelboot::saved_panel

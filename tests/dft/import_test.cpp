#include "dft/import.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "dft/collision_set.hpp"
#include "input_files.hpp"

namespace panelboot::dft {
namespace {

using testing::HasSubstr;

// The same four collisions in each layout. The third has a code that has since changed. The oldest
// shows no month, or its years would be found incomplete.
constexpr const char* kOldest =
    "\ufeffAccident_Index,Number_of_Casualties,Date,Local_Authority_(Highway)\r\n"
    "2017010000001,3,2017,E1\r\n2017010000002,1,2017,E1\r\n"
    "2017140E00003,2,2017,OLD2\r\n2018010000001,1,2018,E1\r\n";
constexpr const char* kMiddle =
    "accident_index,accident_year,accident_reference,number_of_casualties,local_authority_highway\n"
    "2017010000001,2017,010000001,3,E1\n2017010000002,2017,010000002,1,E1\n"
    "2017140E00003,2017,140E00003,2,OLD2\n2018010000001,2018,010000001,1,E1\n";
constexpr const char* kCurrentFromASpreadsheet =
    "collision_index,collision_year,collision_ref_no,number_of_casualties,local_authority_highway,"
    "local_authority_highway_current\n"
    "2.02E+12,2017,10000001,3,E1,E9\n2020000000000.0,2017,10000002,1,E1,E9\n"
    "2017140E00003,2017,1.40E+05,2,OLD2,E9\n2.02E+12,2018,10000001,1,E1,E9\n";
constexpr const char* kVehicles =
    "Accident_Index,Vehicle_Type\n2017010000001,9\n2017010000002,1\n2017010000001,19\n"
    "2017010000002,90\n2017140E00003,1\n2017140E00003,113\n2018010000001,-1\n2016010000001,9\n";
constexpr const char* kTraffic =
    "local_authority_name,local_authority_code,year,link_length_km,all_motor_vehicles\n"
    "\"Hull, City of\",E1,2017,9e+05,9e+05\n\"Hull, City of\",E1,2018,5,5\n"
    "Two,E2,2017,0.1,0.1\nThree,E3,2017,0.2,0.2\n";
constexpr const char* kPanel =
    "code,name,year,collisions,casualties,motor_collisions,motor_miles,road_km,log_flow\n"
    "E1,\"Hull, City of\",2017,2,4,1,900000,900000,0\nE1,\"Hull, City of\",2018,1,1,0,5,5,0\n"
    "E2,Two,2017,1,2,1,0.1,0.1,0\n";

class Import : public testing::Test {
 protected:
  std::string panel(const std::vector<std::string>& collisions) {
    options.collisions.clear();
    for (const std::string& text : collisions) {
      options.collisions.push_back(
          files.write("c" + std::to_string(options.collisions.size()), text));
    }
    account = import_panel(options);
    return (std::ostringstream() << std::ifstream(options.out).rdbuf()).str();
  }
  std::string error(const std::vector<std::string>& collisions) {
    return refusal([&] { panel(collisions); });
  }
  void recode(const std::string& rows) { files.write("map", "source_code,code,kind\n" + rows); }

  InputFiles files;
  ImportOptions options{.vehicles = {files.write("vehicles", kVehicles)},
                        .traffic = files.write("traffic", kTraffic),
                        .recode = files.write("map", "source_code,code,kind\nOLD2,E2,recode\n"),
                        .out = files.path("panel.csv"),
                        .force = true};
  std::string account;
};

TEST_F(Import, GivesOnePanelFromEachLayout) {
  for (const char* layout : {kOldest, kMiddle, kCurrentFromASpreadsheet})
    EXPECT_EQ(panel({layout}), kPanel);
  EXPECT_THAT(account, HasSubstr("3  damaged ids were made again"));
  EXPECT_THAT(
      account,
      HasSubstr(
          "8 vehicle records:\n         7  of a collision that was read\n         1  unmatched"));
}

TEST_F(Import, GivesNoRowForAYearThatLacksAMonth) {
  const std::vector<std::string> names{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  for (const char* form :
       {"{0:02}/{1:02}/2017", "{1}/{0}/17", "2017-{1:02}-{0:02} 10:00", "{0}.{1}.2017",
        "{0}-{2}-17", "{2} {0}, 2017", "2017{1:02}{0:02}", "{3}"}) {
    // Up to the 13th, so that the days alone would pass for twelve months.
    const auto records = [&](int first, int last) {
      std::string text = "accident_index,number_of_casualties,date,local_authority_highway\n";
      for (int month = first; month <= last; ++month) {
        for (int day = 1; day <= 13; ++day) {
          const std::string date = fmt::format(fmt::runtime(form), day, month, names[month - 1],
                                               42706 + 31 * month + day);
          text += fmt::format("2017A{}B{},1,\"{}\",E1\n", month, day, date);
        }
      }
      return text;
    };
    EXPECT_THAT(error({records(1, 6)}), HasSubstr("No rows for 2017: its records are of only 6 of"))
        << form;
    EXPECT_THAT(panel({records(1, 6), records(7, 12)}), HasSubstr(",2017,156,156,")) << form;
  }
}

TEST_F(Import, TakesTheCurrentAuthorityWhereItHasTheTraffic) {
  EXPECT_EQ(panel({replaced(kCurrentFromASpreadsheet, "3,E1,E9", "3,-1,E1")}), kPanel);
  EXPECT_EQ(panel({replaced(kCurrentFromASpreadsheet, "3,E1,E9", "3,E3,E1")}), kPanel);
  EXPECT_EQ(panel({replaced(kCurrentFromASpreadsheet, "E9", "-1")}), kPanel);
  EXPECT_EQ(panel({replaced(kMiddle, "highway", "highway_current")}), kPanel);
  files.write("vehicles", replaced(kVehicles, ",90\n", ",33\n"));
  EXPECT_EQ(panel({kMiddle}), kPanel);
  EXPECT_THAT(account, HasSubstr("1  of these are powered scooters"));
}

TEST_F(Import, GivesAMergedAreaARateOnlyWhenItIsWhole) {
  options.vehicles.clear();
  recode("A,W,merge\nB,W,merge\nC,W,merge\nD,W,merge\n");
  // Each letter is a code. The traffic is of 2016 and 2017, and the collisions of 2017.
  const auto row = [&](const std::string& before, const std::string& driven,
                       const std::string& collided) {
    std::string traffic = "name,ons_code,year,link_length_km,all_motor_vehicles\nOne,E1,2017,1,1\n";
    for (const char code : before) traffic += fmt::format("x,{},2016,1,5\n", code);
    for (const char code : driven) traffic += fmt::format("x,{},2017,1,5\n", code);
    files.write("traffic", traffic);
    std::string records =
        "collision_index,collision_year,number_of_casualties,local_authority_highway\n1,2017,1,"
        "E1\n";
    for (const char code : collided) records += fmt::format("{0},2017,1,{0}\n", code);
    const std::string text = panel({records});
    if (!text.contains("\nW,")) return "none";
    return text.ends_with(",,,\n") ? "blank" : "rate";
  };
  EXPECT_STREQ(row("AB", "AB", "AB"), "rate");
  EXPECT_STREQ(row("AB", "AB", "A"), "none");
  EXPECT_THAT(account, HasSubstr("has no collision record, so no row:\n  W x (2017)"));
  EXPECT_STREQ(row("AB", "A", "AB"), "blank");
  EXPECT_THAT(account, HasSubstr("so its traffic is blank:\n  W x (2017)"));
  EXPECT_STREQ(row("AB", "A", "A"), "blank");
  EXPECT_STREQ(row("A", "A", "AB"), "blank");
  EXPECT_STREQ(row("AB", "CD", "AB"), "rate");  // the two sources change codes in different years
  EXPECT_STREQ(row("AB", "CD", "ABCD"), "rate");
  EXPECT_STREQ(row("AB", "CD", "AC"), "none");
  EXPECT_STREQ(row("W", "AB", "W"), "rate");
  EXPECT_STREQ(row("W", "W", "ABCD"), "rate");
  EXPECT_STREQ(row("W", "W", "ABC"), "none");
  EXPECT_STREQ(row("AW", "W", "W"), "rate");  // W took in A
  EXPECT_STREQ(row("AW", "W", "AW"), "blank");
}

TEST_F(Import, CountsACollisionOnceHoweverOftenItIsGiven) {
  options.vehicles.push_back(options.vehicles[0]);
  EXPECT_EQ(panel({kCurrentFromASpreadsheet, kOldest, std::string(kMiddle) + kMiddle}), kPanel);
  EXPECT_THAT(account,
              HasSubstr("16 collision records:\n         4  counted\n        12  repeats"));
  EXPECT_EQ(panel({kOldest, replaced(kMiddle, ",3,E1", ",4,E1")}), kPanel);
  EXPECT_THAT(account, HasSubstr("1  repeats that differ"));
  EXPECT_THAT(error({std::string(kMiddle) + "2018010000001,2018,010000001,1,E3\n"}),
              HasSubstr(R"(c0, line 6, column "accident_index": "2018010000001" is also the id)"));
}

TEST_F(Import, CountsLostIdsOnlyWhereTheyCannotBeRepeats) {
  const std::string lost =
      replaced(replaced(kOldest, "2017010000001", "2.02E+12"), "2017010000002", "2.02E+12");
  EXPECT_EQ(panel({lost}), replaced(kPanel, "2017,2,4,1,", "2017,2,4,,"));
  EXPECT_THAT(error({lost, kMiddle}),
              HasSubstr("is a damaged id, and another file also has collisions of 2017"));
}

TEST_F(Import, NeverGivesAnUnmatchedAuthorityAZero) {
  options.recode.clear();
  EXPECT_EQ(panel({std::string(kMiddle) + "2017010000009,2017,010000009,1,-1\n"}),
            replaced(kPanel, "E2,Two,2017,1,2,1,0.1,0.1,0\n", ""));
  EXPECT_THAT(account, HasSubstr("3  counted\n         1  with no authority recorded (-1 or "
                                 "blank), in 2017\n         1  unmatched"));
  EXPECT_THAT(account, HasSubstr("--recode):\n         1  OLD2 (2017)\n\n"));
  EXPECT_THAT(account, HasSubstr("never assumed):\n  E2 Two (2017)\n  E3 Three (2017)\n"));
}

TEST_F(Import, LeavesBlankWhatNoFileGives) {
  EXPECT_THAT(panel({std::string(kMiddle) + "2019010000001,2019,010000001,2,E3\n"}),
              HasSubstr("\nE3,Three,2019,1,2,,,,\n"));
  EXPECT_THAT(account, HasSubstr("No traffic figure, left blank:\n  E3 Three (2019)"));
  EXPECT_THAT(account, HasSubstr("motor_collisions is blank:\n  E3 Three (2019)"));
  options.vehicles.clear();
  EXPECT_THAT(
      panel({kMiddle}),
      HasSubstr("casualties,motor_miles,road_km,log_flow\nE1,\"Hull, City of\",2017,2,4,900000,"));
}

TEST_F(Import, SumsMergedAuthorities) {
  recode("OLD2,E2,recode\nE2,BOTH,merge\nE3,BOTH,merge\n");
  EXPECT_THAT(panel({std::string(kMiddle) + "2017010000009,2017,010000009,5,e3\n"}),
              HasSubstr("\nBOTH,Three + Two,2017,2,7,,0.3,0.3,0\n"));
}

TEST_F(Import, JoinsTablesByCodeAndYear) {
  options.vehicles.clear();
  options.joins = {
      files.write("areas",
                  "Code;Name;region;share;zone\nE1;Hull;=North;-0,25;007\nOLD2;Two;South;[x];8\n"),
      files.write("yearly", "\"\",year,code,vans\n1,2018.0,E1,\"1,200.5\"\n")};
  EXPECT_EQ(
      panel({kMiddle}),
      "code,name,year,collisions,casualties,motor_miles,road_km,log_flow,region,share,zone,vans\n"
      "E1,\"Hull, City of\",2017,2,4,900000,900000,0,\"'=North\",-0.25,007,\n"
      "E1,\"Hull, City of\",2018,1,1,5,5,0,\"'=North\",-0.25,007,1200.5\n"
      "E2,Two,2017,1,2,0.1,0.1,0,South,,8,\n");
  EXPECT_THAT(account,
              HasSubstr("yearly, left blank:\n  E1 Hull, City of (2017)\n  E2 Two (2017)"));
  files.write("yearly", "code,Region\nE1,East\n");
  EXPECT_THAT(error({kMiddle}), HasSubstr(R"(the column "Region" has been joined already)"));
  files.write("yearly", "code,vans\nE1,1\nE1,2\n");
  EXPECT_THAT(error({kMiddle}), HasSubstr(R"(line 3, column "code": "E1" has a duplicate row)"));
}

TEST_F(Import, RefusesBadInputAndWritesNothing) {
  EXPECT_THAT(error({kVehicles}), HasSubstr(R"(there is no column "number_of_casualties")"));
  EXPECT_THAT(error({replaced(kMiddle, ",3,E1", ",three,E1")}),
              HasSubstr(R"(line 2, column "number_of_casualties": "three")"));
  EXPECT_THAT(error({std::string(kMiddle) + "2018010000002,2018,01"}),
              HasSubstr("line 6: the row has 3 cells"));
  files.write("vehicles", "Accident Index,Vehicle Type\n2017010000001,\n");
  EXPECT_THAT(error({kMiddle}), HasSubstr("no vehicle has a known type"));
  files.write("vehicles", kVehicles);
  recode("E1,A,merge\nOLD2,A,move\nE1,B,merge\nA,E1,recode\n");
  for (const char* problem : {"is neither", "is mapped already, to A", "leads back to A"})
    EXPECT_THAT(error({kMiddle}), HasSubstr(problem));
  recode("E3,E2,recode\n");
  EXPECT_THAT(error({kMiddle}), HasSubstr(R"("E3" has a duplicate row for 2017)"));
  recode("");
  EXPECT_THAT(error({replaced(kMiddle, ",E1", ",X1")}), HasSubstr("nothing to write"));
  EXPECT_FALSE(exists(options.out));
  options.force = false;
  files.write("panel.csv", "a real panel");
  EXPECT_THAT(error({kMiddle}), HasSubstr("--force"));
  options.out = options.traffic;
  EXPECT_THAT(error({kMiddle}), HasSubstr("is an input, so it may not be --out too"));
  options.out = files.path("absent/panel.csv");
  EXPECT_THAT(error({kMiddle}), HasSubstr("its folder is missing"));
}

TEST(CollisionSet, KeepsEveryCollisionAsItGrows) {
  CollisionSet set;
  for (std::uint32_t i = 0; i < 50'000; ++i) {
    const auto [collision, is_new] = set.insert(std::to_string(i));
    ASSERT_TRUE(is_new);
    collision->tally = i;
  }
  for (std::uint32_t i = 0; i < 50'000; ++i) {
    ASSERT_FALSE(set.insert(std::to_string(i)).second);
    ASSERT_EQ(set.find(std::to_string(i))->tally, i);
    ASSERT_EQ(set.find("x" + std::to_string(i)), nullptr);
  }
}

}  // namespace
}  // namespace panelboot::dft

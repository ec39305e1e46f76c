// What a program's source and its run take from outside: options, headers, files, arguments and the clock.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/driver/command_fixture.h"

namespace sf95c::driver {
namespace {

using testing::IsSubstring;

class Surroundings : public Command {
 protected:
  static std::string printed(const std::string& line) {
    const Ending ending = sf95c("--simulate " + line);
    EXPECT_EQ(ending.status, 0) << line << "\n" << ending.error;
    return ending.output;
  }

  static nlohmann::json result(const std::string& line) {
    return nlohmann::json::parse(printed(line + " --json -"));
  }
};

TEST_F(Surroundings, OptionsOverrideTheExtensionAndTheWidth) {
  const std::string wide = "      PRINT '(I0)', 1" + std::string(60, ' ') + "+ 1\n      END\n";
  folder.write("wide.f", wide);
  folder.write("fixed.txt", "C note\n" + wide);
  folder.write("free.f", "print '(i0)', 3\nend\n");
  EXPECT_EQ(printed("wide.f"), "1\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "fixed form ends at column 72", sf95c("wide.f").error);
  EXPECT_EQ(printed("wide.f --fixed-line-length 132"), "2\n");
  EXPECT_EQ(printed("fixed.txt --fixed-form --fixed-line-length none"), "2\n");
  EXPECT_EQ(printed("free.f --free-form"), "3\n");
}

TEST_F(Surroundings, HeadersAreFoundAndKeepTheirPositions) {
  folder.write("headers/size.h", "\ninteger, parameter :: n = N\n");
  folder.write("main.F90", "#include <size.h>\n#ifdef BAD\nx = 1 +\n#endif\nprint '(i0)', n\nend\n");
  EXPECT_EQ(printed("main.F90 -Iheaders -DN=4 --check"), "4\n");
  EXPECT_PRED_FORMAT2(IsSubstring, "main.F90:3:8: error", sf95c("main.F90 -I headers -D N=4 -DBAD").error);
  EXPECT_PRED_FORMAT2(IsSubstring, "headers/size.h:2:", sf95c("main.F90 -Iheaders -DN=+").error);
  const Ending lost = sf95c("main.F90");
  EXPECT_EQ(lost.status, 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "size.h", lost.error);
}

TEST_F(Surroundings, InputsPastTheLimitsAreRefused) {
  const auto expect_refusal = [](const std::string& line, const char* cause) {
    const Ending ending = sf95c(line);
    EXPECT_EQ(ending.status, 1) << line;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, ending.error);
  };
  folder.write("huge.txt", std::string((8 << 20) + 1, '\n'));
  folder.write("uses_huge.f95", "include 'huge.txt'\nend\n");
  expect_refusal("huge.txt", "larger than 8 MiB");
  expect_refusal("uses_huge.f95", "larger than 8 MiB");
  expect_refusal("scale.f95 --machine ./huge.txt", "larger than 1 MiB");

  // Each file includes the next twice.
  for (int level = 0; level < 70; ++level) {
    const std::string line = "include '" + std::to_string(level + 1) + ".inc'\n";
    folder.write(std::to_string(level) + ".inc", line + line);
  }
  folder.write("70.inc", "! " + std::string(1000, 'x') + "\n");
  expect_refusal("0.inc", "nested more than 64 deep");
  expect_refusal("30.inc", "larger than 8 MiB");
}

TEST_F(Surroundings, DoublePrecisionIsWarnedOfOrNarrowed) {
  folder.write("wide.f95",
               "real(8) a(5000)\nforall (i = 1:5000) a(i) = i / 2d0\nprint '(2i2)', kind(a), kind(1.0), "
               "int(a(4))\nend\n");
  const std::string warning = sf95c("wide.f95 --simulate").error;
  EXPECT_LT(warning.find("--machine ft64"), warning.find("--real8-as-real4"));
  EXPECT_PRED_FORMAT2(IsSubstring, "--real8-as-real4", warning);
  EXPECT_EQ(result("wide.f95")["streamed_fraction"], 0);
  EXPECT_GT(result("wide.f95 --real8-as-real4")["streamed_fraction"], 0.98);
  EXPECT_EQ(printed("wide.f95 --real8-as-real4"), " 4 4\n 2\n");
  EXPECT_EQ(printed("wide.f95 --default-real-8"), " 8 8\n 2\n");
}

TEST_F(Surroundings, AClockReadsSimulatedTimeOnceTheWorkIsDone) {
  folder.write("timed.f95", R"(real a(200000), b(200000)
real(8) t0, t1, t2
call cpu_time(t0)
forall (i = 1:200000) a(i) = i
call cpu_time(t1)
b = a + 1
call cpu_time(t2)
print *, t1 - t0, t2 - t0, b(7)
end
)");
  const nlohmann::json exact = result("timed.f95 --check");
  double first = 0;
  double both = 0;
  std::istringstream(exact["output"].get<std::string>()) >> first >> both;
  EXPECT_GT(first, both / 4);
  EXPECT_NEAR(both / exact["seconds"].get<double>(), 1, 0.01);
  EXPECT_LT(result("timed.f95 --clocks ignore")["cycles"].get<double>(), 0.8 * exact["cycles"].get<double>());
}

constexpr const char* counts_its_runs = R"(character(8) word
call get_command_argument(1, word)
open (7, file='runs.txt')
read (7, *) n
rewind 7
write (7, '(i0)') n + 1
print '(a, i0)', trim(word), n
end
)";

TEST_F(Surroundings, CheckingChangesFilesOnlyOnce) {
  folder.write("count.f95", counts_its_runs);
  folder.write("runs.txt", "1\n");
  EXPECT_EQ(printed("count.f95 --check -- --run"), "--run1\n");
  EXPECT_EQ(folder.read("runs.txt"), "2\n");
}

TEST_F(Surroundings, EachPointOfASweepFindsTheFilesAsTheyWere) {
  folder.write("count.f95", counts_its_runs);
  folder.write("runs.txt", "1\n");
  const nlohmann::json points = result("count.f95 --sweep srf.size=32K,64K,128K");
  ASSERT_EQ(points.size(), 3);
  for (const nlohmann::json& point : points) EXPECT_EQ(point["output"], "1\n");
  EXPECT_EQ(folder.read("runs.txt"), "1\n");
}

TEST_F(Surroundings, UnseededRandomNumbersRepeatAndPauseGoesOn) {
  folder.write("luck.f95",
               "real x(2)\ncall random_seed\ncall random_number(x)\npause 'here'\nprint *, x\nend\n");
  EXPECT_EQ(printed("luck.f95"), printed("luck.f95 --direct"));
  EXPECT_PRED_FORMAT2(IsSubstring, "0.", printed("luck.f95"));
  EXPECT_PRED_FORMAT2(IsSubstring, "PAUSE here", sf95c("luck.f95 --simulate").error);
}

}  // namespace
}  // namespace sf95c::driver

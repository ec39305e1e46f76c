#include "stream_xform/lower/kernel/swizzle.h"

#include <gtest/gtest.h>

#include <numeric>

namespace sf95c::xform {
namespace {

/// What the swizzle gives each cluster, if each value holds its own tokens.
Wanted outcome_of(const Swizzle& swizzle) {
  Wanted results;
  for (const Selection& result : swizzle.results) {
    std::vector<Token>& tokens = results.emplace_back();
    for (std::size_t cluster = 0; cluster < result.size(); ++cluster) {
      const Swizzle::Step& step = swizzle.steps.at(result[cluster]);
      tokens.push_back({step.offers.at(step.sources[cluster]), step.sources[cluster]});
    }
  }
  return results;
}

Swizzle synthesised(const Wanted& wanted) {
  Swizzle swizzle = Swizzles().find(wanted).value();
  EXPECT_EQ(outcome_of(swizzle), wanted);
  return swizzle;
}

TEST(Swizzles, AShiftIsOneSelectAndOneExchangeAtEveryClusterCount) {
  for (int clusters = 2; clusters <= 64; clusters *= 2) {
    for (const int distance : {1, clusters / 2, clusters - 1, 2 * clusters + 1}) {
      const Swizzle shift = synthesised(taken_apart({distance}, 1, clusters));
      EXPECT_EQ(std::pair(shift.exchanges(), shift.selects()), std::pair(1, 1))
          << clusters << " " << distance;
    }
    const Swizzle none = synthesised(taken_apart({clusters}, 1, clusters));
    EXPECT_EQ(none.exchanges() + none.selects(), 0);
  }
}

TEST(Swizzles, ABroadcastIsOneExchange) {
  const Swizzle broadcast = synthesised({std::vector<Token>(16, {0, 5})});
  EXPECT_EQ(std::pair(broadcast.exchanges(), broadcast.selects()), std::pair(1, 0));
}

// With as many fields as clusters, both are the transposition of a square.
TEST(Swizzles, RecordsComeApartAndGoTogetherInAnExchangeForEachField) {
  for (int clusters = 1; clusters <= 64; clusters *= 2) {
    for (int fields = 2; fields <= 8; ++fields) {
      std::vector<int> offsets(fields);
      std::iota(offsets.begin(), offsets.end(), 0);
      SCOPED_TRACE(testing::Message() << fields << " fields on " << clusters << " clusters");
      EXPECT_LE(synthesised(taken_apart(offsets, fields, clusters)).exchanges(), fields);
      EXPECT_LE(synthesised(woven_together(fields, clusters)).exchanges(), fields);
    }
  }
}

TEST(Swizzles, ASquareOfAnySizeIsTransposedInAnExchangeForEachOtherCluster) {
  for (int clusters = 2; clusters <= 64; clusters *= 2) {
    std::vector<int> offsets(clusters);
    std::iota(offsets.begin(), offsets.end(), 0);
    EXPECT_EQ(synthesised(taken_apart(offsets, clusters, clusters)).exchanges(), clusters - 1);
  }
}

TEST(Swizzles, NoneIsFoundWhereTooManyWordsMustLeaveOneCluster) {
  std::vector<Token> tokens(16);
  for (int cluster = 0; cluster < 16; ++cluster) tokens[cluster] = {cluster, 0};
  EXPECT_FALSE(Swizzles().find({tokens}));
}

}  // namespace
}  // namespace sf95c::xform

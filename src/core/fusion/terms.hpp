#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/fusion/models.hpp"
#include "core/fusion/rows.hpp"
#include "core/fusion/spline.hpp"
#include "core/model/scaling.hpp"

namespace panelboot::fusion {

struct LearnedFeature {
  Cutpoints cutpoints;
  Knots knots{};
  std::array<Scaling, kSplineColumns> spline;
};

// All that is learned from the training rows before any model is fitted.
struct Learned {
  int training_years = 0;
  double rate = kMissing;         // the history's prior
  std::vector<Scaling> baseline;  // the controls, and then the history
  std::vector<LearnedFeature> features;
};

// Inner fits need B's and F's terms only.
enum class Scope { path, all_models };

// The scaled columns of some rows, from which the models' designs are put together.
class Terms {
 public:
  // Of the fold's training rows: fills `learned`. Rows that are given take the fold's weights.
  Terms(const Panel& panel, const Fold& fold, std::shared_ptr<Rows> training, Scope scope,
        Learned& learned);
  // Of its assessed rows.
  Terms(const Panel& panel, const Fold& fold, Scope scope, const Learned& learned,
        std::shared_ptr<Rows> assessed = nullptr);

  const Sample& sample() const { return rows_->sample; }
  // False if a row's vintage is one that no training row has.
  bool has_bands() const;
  Design design(Model model) const;

 private:
  void add_columns(Scope scope, const Learned& learned);
  void standardise(const Learned& learned);
  Column baseline_column(int k) const;

  const Panel& panel_;
  std::shared_ptr<Rows> rows_;
  int training_years_;
  Pooled<Doubles> baseline_;
  Pooled<Pooled<Level>> pairs_;
  Pooled<std::array<Doubles, kSplineColumns>> splines_;
};

}  // namespace panelboot::fusion

#include "core/fusion/terms.hpp"

#include <algorithm>
#include <utility>

#include "core/kernels/exp_log.hpp"

namespace panelboot::fusion {

Terms::Terms(const Panel& panel, const Fold& fold, std::shared_ptr<Rows> training, Scope scope,
             Learned& learned)
    : panel_(panel), rows_(std::move(training)), training_years_(fold.training_years) {
  Sample& sample = rows_->sample;
  sample.reweigh(area_weights(panel, fold.training));
  learned = {training_years_, sample.total(sample.count) / sample.total(sample.exposure)};
  learned.features.reserve(panel.features.size());
  for (std::size_t f = 0; f < panel.features.size(); ++f) {
    learned.features.push_back(
        {rows_->banding.cutpoints[f],
         scope == Scope::path ? Knots{} : learn_knots(panel.features[f], sample, fold.kind)});
  }
  add_columns(scope, learned);
  learned.baseline.reserve(baseline_.size());
  for (int k = 0; k < std::ssize(baseline_); ++k) {
    learned.baseline.push_back(learn_scaling(sample, baseline_column(k)));
  }
  for (std::size_t f = 0; f < splines_.size(); ++f) {
    for (int k = 0; k < kSplineColumns; ++k) {
      learned.features[f].spline[k] = learn_scaling(sample, {splines_[f][k], true});
    }
  }
  standardise(learned);
}

Terms::Terms(const Panel& panel, const Fold& fold, Scope scope, const Learned& learned,
             std::shared_ptr<Rows> assessed)
    : panel_(panel), rows_(std::move(assessed)), training_years_(fold.training_years) {
  if (rows_) {
    rows_->sample.reweigh(area_weights(panel, fold.assessed));
  } else {
    std::vector<Cutpoints> cutpoints(learned.features.size());
    std::ranges::transform(learned.features, cutpoints.begin(), &LearnedFeature::cutpoints);
    rows_ = std::make_shared<Rows>(assessed_rows(panel, fold, cutpoints));
  }
  add_columns(scope, learned);
  standardise(learned);
}

void Terms::add_columns(Scope scope, const Learned& learned) {
  using namespace lanes;
  baseline_.reserve(rows_->controls.size() + 1);
  for (const Doubles& control : rows_->controls) {
    std::ranges::copy(control, baseline_.emplace_back(control.size()).data());
  }
  if (const auto& rule = panel_.protocol.history) {
    const double prior_count = rule->prior_count;
    // With no events it is huge, not infinite: the column only shifts, and is then standardised.
    const double prior_exposure = std::min(prior_count / learned.rate, 1e200);
    const double* count = rows_->history_count.data();
    const double* exposure = rows_->history_exposure.data();
    double* history = baseline_.emplace_back(sample().rows()).data();
    for (int i = 0, end = sample().rows(); i < end; i += kLanes) {
      const Lanes events = load(count + i) + prior_count;
      const Lanes at_risk = load(exposure + i) + prior_exposure;
      store(history + i, log_ratio(events, at_risk, events - at_risk));
    }
  }
  if (scope == Scope::path) return;
  pairs_ = rows_->banding.bands;
  splines_.reserve(pairs_.size());
  for (std::size_t f = 0; f < pairs_.size(); ++f) {
    for (Level& band : pairs_[f]) band /= 2;
    splines_.push_back(
        spline_basis(sample().cells_of(panel_.features[f].score), learned.features[f].knots));
  }
}

void Terms::standardise(const Learned& learned) {
  for (std::size_t k = 0; k < baseline_.size(); ++k) learned.baseline[k].standardise(baseline_[k]);
  for (std::size_t f = 0; f < splines_.size(); ++f) {
    for (int k = 0; k < kSplineColumns; ++k) {
      learned.features[f].spline[k].standardise(splines_[f][k]);
    }
  }
}

bool Terms::has_bands() const {
  return sample().rows() == 0 || std::ranges::none_of(rows_->banding.bands, &Pooled<Level>::empty);
}

Column Terms::baseline_column(int k) const {
  return {baseline_[k], k < std::ssize(panel_.controls) && panel_.controls[k].by_cell};
}

Design Terms::design(Model model) const {
  const Protocol& protocol = panel_.protocol;
  Design design{.sample = &sample(),
                .training_years = training_years_,
                .ridge = {protocol.penalty.ridge, protocol.penalty.ridge},
                .family = protocol.family};
  design.columns.reserve(baseline_.size() + kSplineColumns * splines_.size());
  for (int k = 0; k < std::ssize(baseline_); ++k) design.columns.push_back(baseline_column(k));
  if (model == kQ || model == kDE || model == kF) design.factors.reserve(panel_.features.size());
  const int bands = protocol.bands.count;
  const int reference = protocol.bands.reference - 1;
  for (std::size_t f = 0; f < panel_.features.size(); ++f) {
    switch (model) {
      case kB:
        break;
      case kLinear:  // standardised, the spline's linear term is the standardised score
        design.columns.push_back({splines_[f].front(), true});
        break;
      case kSmooth:
        for (const Doubles& column : splines_[f]) design.columns.push_back({column, true});
        break;
      case kQ:
        design.factors.push_back({pairs_[f], (bands + 1) / 2, reference / 2, /*ordered=*/false});
        break;
      case kDE:
      case kF:
        design.factors.push_back({rows_->banding.bands[f], bands, reference, /*ordered=*/true});
        break;
    }
  }
  return design;
}

}  // namespace panelboot::fusion

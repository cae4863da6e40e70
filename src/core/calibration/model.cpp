#include "core/calibration/model.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/fitter.hpp"
#include "core/model/prediction.hpp"
#include "core/model/rank.hpp"

namespace panelboot::calibration {
namespace {

// A design with the values that it points to.
class Rows {
 public:
  Rows(const Covariates& covariates, const Sample& sample, int training_years)
      : covariates_(covariates), sample_(sample), region_(sample.width()) {
    for (int a = 0; a < sample.width(); ++a) region_[a] = covariates.region[sample.areas[a]];
    design = {.sample = &sample,
              .training_years = training_years,
              .factors = {{region_, static_cast<int>(covariates.regions.size())}}};
  }

  // Adds a term that is centred and scaled on these rows. A static one is held once per area.
  ScaledTerm learn(const Term& term, bool is_static) {
    const Column column = add_column(term.column, is_static);
    ScaledTerm scaled{term};
    if (term.kind != TermKind::control) scaled.centre = learn_scaling(sample_, column).mean;
    derive(scaled);
    scaled.scaling = learn_scaling(sample_, column);
    scaled.scaling.standardise(values_.back());
    return scaled;
  }

  // Adds a term that was centred and scaled on training rows.
  void apply(const ScaledTerm& scaled) {
    add_column(scaled.term.column, false);
    derive(scaled);
    scaled.scaling.standardise(values_.back());
  }

  Design design;

 private:
  Column add_column(const std::string& name, bool by_cell) {
    const std::vector<double>& source = covariates_.controls.at(name);
    values_.push_back(by_cell ? sample_.cells_of(source) : sample_.rows_of(source));
    return design.columns.emplace_back(Column{values_.back(), by_cell});
  }

  // Turns the last column added into the term.
  void derive(const ScaledTerm& scaled) {
    Doubles& values = values_.back();
    const double centre = scaled.centre;
    if (scaled.term.kind == TermKind::square) {
      for (double& value : values) value = (value - centre) * (value - centre);
    } else if (scaled.term.kind == TermKind::regional_slope) {
      const std::vector<std::string>& regions = covariates_.regions;
      const Level own = std::ranges::find(regions, scaled.term.region) - regions.begin();
      for (auto value = values.begin(); value != values.end();) {
        for (const Level region : region_) {
          *value = region == own ? *value - centre : 0;
          ++value;
        }
      }
    }
  }

  const Covariates& covariates_;
  const Sample& sample_;
  std::vector<Level> region_;
  std::vector<Doubles> values_;
};

// Enough of a design to say where its coefficients lie.
Design shape(std::size_t years, std::size_t terms, std::size_t regions) {
  return {.training_years = static_cast<int>(years),
          .columns = Pooled<Column>(terms),
          .factors = {{.levels = static_cast<int>(regions)}}};
}

Design shape(const Model& model) {
  const int others = shape(model.years.size(), model.terms.size(), 1).layout().size;
  return shape(model.years.size(), model.terms.size(), 1 + model.fit.coefficients.size() - others);
}

}  // namespace

std::vector<double> Effects::coefficients() const {
  const CoefficientLayout layout = shape(years.size(), terms.size(), regions.size()).layout();
  std::vector<double> all(layout.size);
  all[CoefficientLayout::kIntercept] = intercept;
  std::copy(years.begin() + 1, years.end(), all.begin() + layout.years.first);
  std::ranges::copy(terms, all.begin() + layout.columns.first);
  std::copy(regions.begin() + 1, regions.end(), all.begin() + layout.factors[0].first);
  return all;
}

CoefficientLayout Model::layout() const { return shape(*this).layout(); }

Effects Model::effects() const {
  const std::vector<double>& all = fit.coefficients;
  const Design design = shape(*this);
  const std::span<const double> slopes = design.layout().columns.of(all);
  return {all[CoefficientLayout::kIntercept],
          design.year_effects(all),
          {slopes.begin(), slopes.end()},
          design.level_effects(0, all)};
}

Effects Model::in_own_units() const {
  Effects own = effects();
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Scaling& scaling = terms[k].scaling;
    own.terms[k] = scaling.dropped() ? kMissing : own.terms[k] / scaling.deviation;
    if (!scaling.dropped()) own.intercept -= own.terms[k] * scaling.mean;
  }
  return own;
}

int Model::parameters() const {
  return fit.coefficients.size() -
         std::ranges::count_if(terms, &Scaling::dropped, &ScaledTerm::scaling);
}

Model fit_candidate(const Protocol& protocol, const Development& development,
                    const Candidate& candidate, std::span<const double> areas,
                    const std::vector<int>& years) {
  const Sample training = development.sample(areas, years);
  Rows rows(development.covariates, training, years.size());
  Model model{years};
  for (const Term& term : candidate.structure.terms) {
    const bool is_static = std::ranges::contains(protocol.static_controls, term.column);
    model.terms.push_back(rows.learn(term, is_static));
  }
  rows.design.family = candidate.family;
  rows.design.ridge = {.columns = protocol.ridge.continuous / training.weight,
                       .effects = protocol.ridge.factors / training.weight};
  Factor& region = rows.design.factors.front();
  region.reference = std::ranges::min(region.level);
  model.fit = fit_model(rows.design, protocol.solver);
  model.full_rank = RankTest(rows.design).full();
  if (region.reference > 0) {
    // The first region has no rows, so its effect is 0 too, and it can be the one left out.
    Effects effects = model.effects();
    effects.regions = rows.design.level_effects(0, model.fit.coefficients);
    model.fit.coefficients = effects.coefficients();
  }
  return model;
}

Doubles predict(const Model& model, const Covariates& covariates, const Sample& sample) {
  Rows rows(covariates, sample, model.years.size());
  for (const ScaledTerm& term : model.terms) rows.apply(term);
  Doubles expected = expected_counts(rows.design, model.fit.coefficients);
  // The vectorised exp stops short of overflow, which must not pass for a prediction.
  std::ranges::replace_if(expected, [](double mu) { return mu > 1e300; }, INFINITY);
  return expected;
}

Doubles carry_forward(const Model& model, const Covariates& covariates,
                      std::span<const double> exposure) {
  const int areas = covariates.areas();
  const Outcomes uncounted{areas, std::vector(areas, 0.0), {exposure.begin(), exposure.end()}};
  Sample later(uncounted, std::vector(areas, 1.0), {SampleYear()});
  later.years.front() = {.source = covariates.source(model.years.back()),
                         .effect = static_cast<int>(model.years.size()) - 1};
  Doubles expected = predict(model, covariates, later);
  for (int a = 0; a < areas; ++a) {
    if (std::isnan(exposure[a])) expected[a] = kMissing;
  }
  return expected;
}

}  // namespace panelboot::calibration

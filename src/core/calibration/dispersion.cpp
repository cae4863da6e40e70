#include "core/calibration/dispersion.hpp"

namespace panelboot::calibration {

int degrees_of_freedom(const Model& model, const Development& development) {
  return development.outcomes.areas * static_cast<int>(model.years.size()) - model.parameters();
}

Dispersion dispersion(const Model& model, const Development& development) {
  const Sample training = development.sample(development.every_area(), model.years);
  const Doubles expected = predict(model, development.covariates, training);
  const int freedom = degrees_of_freedom(model, development);
  if (freedom <= 0) return {};
  const auto under = [&](double alpha) {
    double squares = 0;
    for (int year = 0; year < training.rows(); year += training.width()) {
      for (int row = year; row < year + training.distinct_areas; ++row) {
        const double residual = pearson_residual(training.count[row], expected[row], alpha);
        squares += residual * residual;
      }
    }
    return squares / freedom;
  };
  return {under(model.fit.alpha), under(0), freedom};
}

}  // namespace panelboot::calibration

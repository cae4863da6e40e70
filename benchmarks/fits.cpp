// Times one penalty path, and one cold fit of DE, on the training rows of the last temporal fold.
// Each time includes taking the rows, the cutpoints and the scaling. Prints JSON.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "console/exit_status.hpp"
#include "core/fusion/fold.hpp"
#include "core/fusion/path.hpp"
#include "core/model/fitter.hpp"
#include "core/model/prediction.hpp"
#include "io/panel/read_cohort.hpp"
#include "io/protocol/common.hpp"
#include "io/protocol/document.hpp"
#include "studies/fusion/protocol.hpp"

namespace panelboot::fusion {
namespace {

template <class Work>
double median_seconds(Work work) {
  std::vector<double> seconds;
  double total = 0;
  while (total < 0.5 || seconds.size() < 5) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    total += seconds.back();
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

Json measure(const Panel& panel) {
  const Protocol& protocol = panel.protocol;
  const Fold fold =
      temporal_fold(panel, protocol.assessment_years.back(), std::vector(panel.regions, 1.0));
  Learned learned;
  const auto terms = [&] {
    return Terms(panel, fold, std::make_shared<Rows>(training_rows(panel, fold)), Scope::path,
                 learned);
  };
  Path path;
  Json result;
  result["path_seconds"] = median_seconds([&] {
    const Terms training = terms();
    CountTerms count_terms(training.sample());
    path = fit_path(protocol.penalty.ratios, protocol.solver, training, count_terms);
  });
  result["de_seconds"] = median_seconds([&] { fit_model(terms().design(kDE), protocol.solver); });

  const Terms training = terms();
  const Sample& sample = training.sample();
  result["rows"] = sample.weight;
  result["lambda_max"] = path.lambda_max;
  for (const Fit& fit : path.fits) {
    const Doubles expected = expected_counts(training.design(kF), fit.coefficients);
    std::vector<double> unpadded;
    for (int row = 0; row < sample.rows(); ++row) {
      if (row % sample.width() < sample.distinct_areas) unpadded.push_back(expected[row]);
    }
    result["alpha"].push_back(fit.alpha);
    result["mu"].push_back(unpadded);
  }
  return result;
}

}  // namespace
}  // namespace panelboot::fusion

int main(int argc, char** argv) {
  using namespace panelboot;
  if (argc != 3) {
    std::cerr << "usage: fits PROTOCOL PANEL\n";
    return kBadInput;
  }
  try {
    fusion::Protocol protocol;
    read_fields(read_document(argv[1]), [&](Field root) {
      root["id"].text();
      root["study"].text();
      root["notes"].free_form();
      protocol = fusion::read_protocol(root);
    });
    std::cout << fusion::measure({protocol, read_cohort(argv[2], data_request(protocol))}) << '\n';
    return kDone;
  } catch (...) {
    return report_error();
  }
}

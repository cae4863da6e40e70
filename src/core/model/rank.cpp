#include "core/model/rank.hpp"

#include "core/kernels/swept_matrix.hpp"
#include "core/model/rows/design_matrix.hpp"

namespace panelboot {

RankTest::RankTest(const Design& design)
    : columns_(design.layout().columns), gram_(design.coefficients()) {
  const Sample& sample = *design.sample;
  Doubles weights(sample.rows());
  for (int year = 0; year < sample.rows(); year += sample.width()) {
    const double* copies = sample.row_copies(year);
    for (int a = 0; a < sample.width(); ++a) weights[year + a] = copies[a] > 0 ? 1 : 0;
  }
  DesignMatrix(design).gram(weights.data(), {}, gram_);
}

bool RankTest::full() const { return full(std::vector<bool>(gram_.size() - columns_.end(), true)); }

bool RankTest::full(const std::vector<bool>& kept) const {
  constexpr double relative_pivot = 1e-10;
  SweptMatrix swept(gram_.size(), relative_pivot);
  swept.assign([&](SymmetricMatrix& matrix) { matrix = gram_; });
  for (int j = gram_.size() - 1; j >= 0; --j) {
    const bool in_design = j < columns_.end() ? gram_[j][j] > 0 : kept[j - columns_.end()];
    if (in_design && !swept.sweep(j)) return false;
  }
  return true;
}

}  // namespace panelboot

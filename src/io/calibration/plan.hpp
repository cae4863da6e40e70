#pragma once

#include <vector>

#include "core/draws/generator.hpp"
#include "io/archive/plan.hpp"
#include "io/calibration/record.hpp"

namespace panelboot::calibration {

// Without the assessment year's counts, it has only the stages that need none.
Plan make_plan(const Setting& setting, const RecordFormat& format, const Extent& extent,
               bool has_counts);

// One scope's generator at the start of a batch, from the batch's inputs.
Generator batch_generator(const std::vector<double>& inputs, int scope);

}  // namespace panelboot::calibration

#pragma once

#include <vector>

namespace panelboot {

// The results of a few small, fixed fits by both solvers, and of the C library's functions.
// Builds or processors that round differently give different values, and must not share an archive.
std::vector<double> arithmetic_fingerprint();

}  // namespace panelboot

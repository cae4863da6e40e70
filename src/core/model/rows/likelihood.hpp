#pragma once

#include "core/model/objective.hpp"

namespace panelboot {

// The objective, with its rows taken this many at a time. Nothing else of this folder's eight-lane
// build can be linked to, so none of its instructions can reach a processor that lacks them.
template <int Lanes>
std::unique_ptr<Objective> make_likelihood(const Design& design, CountTerms& count_terms);

template <>
std::unique_ptr<Objective> make_likelihood<4>(const Design& design, CountTerms& count_terms);
template <>
std::unique_ptr<Objective> make_likelihood<8>(const Design& design, CountTerms& count_terms);

}  // namespace panelboot

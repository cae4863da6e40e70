#pragma once

#include <array>
#include <string_view>

namespace panelboot::fusion {

// Unscoped, since a model is mostly used as an index.
enum Model { kB, kLinear, kSmooth, kDE, kQ, kF };

inline constexpr std::array kModels{kB, kLinear, kSmooth, kDE, kQ, kF};
inline constexpr std::array kComparators{kB, kLinear, kSmooth, kDE, kQ};

template <class T>
using ByModel = std::array<T, kModels.size()>;
template <class T>
using ByComparator = std::array<T, kComparators.size()>;

inline constexpr ByModel<std::string_view> kModelNames{"B", "C-linear", "C-smooth", "DE", "Q", "F"};

}  // namespace panelboot::fusion

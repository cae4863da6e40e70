#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/missing.hpp"

namespace panelboot {

// A cursor over a record. One function per struct lists its cells; given one kind of Row it names
// the columns, and given the others it writes or reads them, so the three cannot disagree.
class Row {
 public:
  static Row naming(std::vector<std::string>& names) { return {&names, nullptr, nullptr, 0}; }
  // `values` start out missing.
  static Row writing(std::span<double> values) {
    return {nullptr, values.data(), nullptr, values.size()};
  }
  static Row reading(std::span<const double> values) {
    return {nullptr, nullptr, values.data(), values.size()};
  }

  bool is_reading() const { return from_ != nullptr; }
  bool is_writing() const { return to_ != nullptr; }
  void skip(std::size_t cells) { take(cells); }

  // A double, an integer, a bool or an enum. All but the first read a missing cell as 0.
  template <class T>
  void cell(std::string_view name, T& value) {
    if (names_ != nullptr) {
      add_name(name);
      return;
    }
    const std::size_t at = take(1);
    if constexpr (std::is_floating_point_v<T>) {
      (is_writing() ? to_[at] : value) = is_writing() ? canonical(value) : from_[at];
    } else if (is_writing()) {
      to_[at] = static_cast<double>(static_cast<long>(value));
    } else {
      value = static_cast<T>(std::isnan(from_[at]) ? 0 : static_cast<long>(from_[at]));
    }
  }

  // One cell for each name. With fewer values, the rest are written as missing.
  void cells(std::span<const std::string> names, std::vector<double>& values);

  // Prefixes the names of the cells that `body` lists with "name/".
  template <class Body>
  void group(std::string_view name, Body body) {
    const std::size_t outer = prefix_.size();
    if (names_ != nullptr) prefix_.append(name).push_back('/');
    body();
    if (names_ != nullptr) prefix_.resize(outer);
  }

 private:
  Row(std::vector<std::string>* names, double* to, const double* from, std::size_t size)
      : names_(names), to_(to), from_(from), size_(size) {}

  void add_name(std::string_view name);
  [[noreturn]] static void overrun();
  std::size_t take(std::size_t cells) {
    if (cells > size_ - next_) overrun();
    next_ += cells;
    return next_ - cells;
  }

  std::vector<std::string>* names_;
  double* to_;
  const double* from_;
  std::size_t size_;
  std::size_t next_ = 0;
  std::string prefix_;
};

}  // namespace panelboot

#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

namespace panelboot {

// Rows are processed this many at a time, so their arrays are padded to a multiple of it.
inline constexpr int kLanes = 4;

constexpr int padded(int size) { return (size + kLanes - 1) / kLanes * kLanes; }

// Storage that starts on a cache line and is not zeroed unless a value is given. It aligns within
// a plain allocation, since glibc's aligned one is several times slower.
template <class T>
struct RowAllocator {
  using value_type = T;
  static constexpr std::size_t kLine = 64;

  RowAllocator() = default;
  template <class U>
  explicit RowAllocator(const RowAllocator<U>& /*other*/) {}
  bool operator==(const RowAllocator&) const = default;

  T* allocate(std::size_t size) {
    auto* block = static_cast<unsigned char*>(::operator new(size * sizeof(T) + kLine));
    const std::size_t shift = kLine - reinterpret_cast<std::uintptr_t>(block) % kLine;
    block[shift - 1] = shift;
    return reinterpret_cast<T*>(block + shift);
  }
  void deallocate(T* values, std::size_t /*size*/) {
    auto* start = reinterpret_cast<unsigned char*>(values);
    ::operator delete(start - start[-1]);
  }
  void construct(T* place) { ::new (place) T; }
};

using Doubles = std::vector<double, RowAllocator<double>>;

}  // namespace panelboot

#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace panelboot {

// Arrays are padded to whole groups: of four coefficients, and of eight rows.
inline constexpr int kQuad = 4;
inline constexpr int kRowGroup = 8;

constexpr int padded(int size, int group = kQuad) { return (size + group - 1) & -group; }

// Blocks that start on a cache line. They are kept for the thread's next request: a replicate makes
// thousands, and would spend a fifth of its time in glibc or, on a large panel, in page faults.
void* take_block(std::size_t bytes);
void return_block(void* block, std::size_t bytes);

// Such storage, not zeroed unless a value is given.
template <class T>
struct RowAllocator {
  using value_type = T;

  RowAllocator() = default;
  template <class U>
  explicit RowAllocator(const RowAllocator<U>& /*other*/) {}
  bool operator==(const RowAllocator&) const = default;

  T* allocate(std::size_t size) { return static_cast<T*>(take_block(size * sizeof(T))); }
  void deallocate(T* values, std::size_t size) { return_block(values, size * sizeof(T)); }
  void construct(T* place) { ::new (place) T; }
};

template <class T>
using Pooled = std::vector<T, RowAllocator<T>>;
using Doubles = Pooled<double>;

}  // namespace panelboot

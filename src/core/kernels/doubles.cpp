#include "core/kernels/doubles.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace panelboot {
namespace {

constexpr std::size_t kLine = 64;
// Under the address sanitizer every block has its own bounds, and starts as NaNs, so that a value
// which is read before it is written spoils the result.
constexpr bool kSanitized = __has_feature(address_sanitizer);
constexpr std::size_t kLargestKept = kSanitized ? 0 : 1 << 26;

struct FreeBlock {
  FreeBlock* next;
};

// Kept blocks have a power of two of lines.
int size_class(std::size_t bytes) { return std::bit_width((bytes - 1) / kLine); }

[[gnu::tls_model("initial-exec")]] thread_local std::array<FreeBlock*, 21> free_blocks{};

}  // namespace

void* take_block(std::size_t bytes) {
  if (bytes == 0 || bytes > kLargestKept) {
    void* block = ::operator new(bytes, std::align_val_t{kLine});
    return kSanitized ? std::memset(block, 0xff, bytes) : block;
  }
  FreeBlock*& first = free_blocks[size_class(bytes)];
  if (first != nullptr) return std::exchange(first, first->next);
  return ::operator new(kLine << size_class(bytes), std::align_val_t{kLine});
}

void return_block(void* block, std::size_t bytes) {
  if (bytes == 0 || bytes > kLargestKept) {
    ::operator delete(block, std::align_val_t{kLine});
    return;
  }
  FreeBlock*& first = free_blocks[size_class(bytes)];
  first = ::new (block) FreeBlock{first};
}

}  // namespace panelboot

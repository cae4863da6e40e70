#include "io/problems.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "core/input_error.hpp"

namespace panelboot {

void Problems::add(const std::string& problem) {
  if (++count_ <= kMostShown) shown_ += (shown_.empty() ? "" : "\n") + problem;
}

void Problems::throw_if_any() const {
  if (count_ > kMostShown) {
    throw InputError(fmt::format("{}\n... and {} more", shown_, count_ - kMostShown));
  }
  if (count_ > 0) throw InputError(shown_);
}

std::ifstream open_input(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  stream.peek();  // a directory opens, but cannot be read
  if (stream.fail()) {
    throw InputError(fmt::format("{}: cannot be read: {}", file.string(),
                                 std::generic_category().message(errno)));
  }
  return stream;
}

}  // namespace panelboot

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace panelboot {

// As 64 lower-case hexadecimal digits.
std::string sha256(std::string_view bytes);
std::string sha256(std::span<const double> values);

// Streams the file. Throws std::runtime_error if it cannot be read.
std::string sha256_of_file(const std::filesystem::path& file);

}  // namespace panelboot

#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "io/json.hpp"

namespace panelboot {

// A protocol's JSON, before anything is asked of its keys.
struct Document {
  std::string source;  // what messages call it
  Json root;
  std::map<std::string, int> lines;  // of each key, by a path such as "features[0].column"
};

// Allows a byte-order mark and comments. Throws InputError for bad JSON, a repeated key, or a text
// that is too large or too deep.
Document parse_document(const std::string& text, const std::string& source);
Document read_document(const std::filesystem::path& file);

std::string key_path(const std::string& parent, const std::string& key);
std::string item_path(const std::string& parent, std::size_t index);

}  // namespace panelboot

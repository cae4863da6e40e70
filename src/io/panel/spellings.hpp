#pragma once

#include <string>
#include <vector>

namespace panelboot {

// The ways in which rows spell one name, to show the same one whatever the order of the rows.
class Spellings {
 public:
  void add(const std::string& spelling, int votes);
  void add(const Spellings& more);

  // The one with most votes; then one in mixed case; then the first in byte order. Empty if none.
  std::string usual() const;

 private:
  struct Spelling {
    std::string text;
    int votes = 0;
  };
  std::vector<Spelling> spellings_;
};

}  // namespace panelboot

#pragma once

#include <stdexcept>

namespace panelboot {

// Something that the user must put right: exit status 2. The message names the file, the place and
// the cause, one problem to a line.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace panelboot

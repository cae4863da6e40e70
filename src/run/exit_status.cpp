#include "run/exit_status.hpp"

#include <iostream>

#include "mpi/world.hpp"

namespace panelboot {

int report_error(bool print) {
  const auto error = describe_exception();
  if (print) std::cerr << std::string("panelboot: ") + error.what() + "\n";
  return error.input_error ? kBadInput : kError;
}

}  // namespace panelboot

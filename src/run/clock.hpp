#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace panelboot {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Slurm's forms: MM:SS, HH:MM:SS and D-HH:MM:SS. Nothing for any other text.
std::optional<Seconds> parse_duration(const std::string& text);

// HH:MM:SS, rounded up.
std::string format_duration(Seconds time);

// Until the end of the Slurm job that this process is in, if it is in one that has an end.
std::optional<Seconds> allocation_time_left();

}  // namespace panelboot

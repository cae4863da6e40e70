#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/report/value.hpp"

// What the pages of both studies have in common.
namespace panelboot::report {

struct Section {
  Html title;
  Html content;
};

struct Page {
  Html subject;                // what was studied, in one line
  std::optional<bool> passed;  // nothing where there is no verdict
  Html headline;
  Html verdict;  // in plain words
  Html gates;
  std::vector<Section> sections;
};

// The whole document, which ends with what the summary says of the run's origin.
Html document(Value summary, Page page);

// A gate's result, in a word and a sign.
Html outcome(Value holds);
Html area_name(const std::string& code, const std::string& name);
// "partial", "diagnostic" or "supplementary".
Html mark(const Html& word);

// The registered draws, more of them, or every distinct resample.
struct Resampling {
  Value of;
  Html name;
  bool supplementary = false;

  bool exact() const { return of["failed_probability"].exists(); }
  bool partial() const { return of["missing"].number() > 0; }
  // Of replicates. The exact bootstrap has probabilities where random draws have counts.
  std::string amount(double value) const;
  // For the title of whatever rests on it.
  Html marks() const;
  // What its intervals are taken over, as a sentence.
  Html basis() const;
};

// The registered draws come first.
std::vector<Resampling> resamplings_of(Value summary);

// For the verdict: what is unfinished, failed or supplementary.
Html caveats(Value summary);

}  // namespace panelboot::report

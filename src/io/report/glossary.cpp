#include "io/report/glossary.hpp"

#include <algorithm>
#include <cctype>

#include "io/report/plain_text.hpp"

namespace panelboot::report {
namespace {

std::vector<Term> shared_terms() {
  return {
      {"gate", "a check, with its limit, that the protocol fixes in advance"},
      {"replicate", "the whole analysis done again on a resample of the data, or with new weights"},
      {"draw",
       "a resample of whole clusters, with replacement: some come twice and some not at all"},
      {"reweighted", "every cluster is kept, and given a random weight"},
      {"exact bootstrap", "every distinct resample, each weighted by its probability"},
      {"jackknife", "the analysis done again without each cluster in turn"},
      {"Monte Carlo", "of the error that comes from using only so many random repeats"},
      {"fold", "one split of the data, into rows to fit on and other rows to predict"},
      {"deviance", "the error in predicting counts; less is better"},
      {"O/E", "observed events divided by those that the model expected; 1 is ideal"},
      {"rate ratio", "one rate divided by another; 1.10 is 10% higher"},
      {"exposure", "the amount at risk, such as people or miles, that turns a count into a rate"},
      {"Poisson", "a model of counts whose variance equals their mean"},
      {"NB2", "the negative binomial model, for counts whose variance exceeds their mean"},
      {"diagnostic", "shown to help judge the result; no gate can pass on it"},
      {"frozen model", "the fit saved in frozen-model.json, which never changes afterwards"}};
}

bool uses(const std::string& text, const std::string& word) {
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
  };
  std::string capital = word;
  capital[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
  for (const std::string& form : {word, capital}) {
    for (auto at = text.find(form); at != std::string::npos; at = text.find(form, at + 1)) {
      const std::size_t end = at + form.size();
      if (!in_word(at - 1) && !in_word(end + (form.size() > 2 && text[end] == 's'))) return true;
    }
  }
  return false;
}

}  // namespace

Glossary::Glossary(std::vector<Term> terms) : unused_(std::move(terms)) {
  for (Term& term : shared_terms()) {
    if (!std::ranges::contains(unused_, term.word, &Term::word)) unused_.push_back(std::move(term));
  }
}

Html Glossary::new_in(const Html& part) {
  Html entries;
  for (std::string text = one_line(part); !text.empty();) {
    std::string meanings;
    std::erase_if(unused_, [&](const Term& term) {
      if (!uses(text, term.word)) return false;
      entries += markup("<div><dt>{}</dt> <dd>{}</dd></div>", term.word, term.meaning);
      meanings += one_line(term.meaning) + ' ';
      return true;
    });
    text = meanings;
  }
  return entries.empty() ? entries : markup("<dl class=\"terms\">{}</dl>\n", entries);
}

}  // namespace panelboot::report

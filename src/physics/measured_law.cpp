#include "physics/measured_law.hpp"

#include "physics/presets.hpp"

namespace hailpinn {

bool MeasuredLaw::beyond(double peak_displacement) const {
  // The range comes from noisy records, and a repeat of a measured shot is not beyond it.
  constexpr double kMargin = 1.01;
  return measured() && !(peak_displacement <= kMargin * reach());
}

void MeasuredLaw::fix(Term term, double coefficient) {
  system.number(term) = coefficient;
  std::vector<double> rest;
  for (size_t i = 0; i < covariance.size(); ++i) {
    if (terms[i / terms.size()] != term && terms[i % terms.size()] != term)
      rest.push_back(covariance[i]);
  }
  covariance = std::move(rest);
  std::erase(terms, term);
}

void MeasuredLaw::doubt(Term term, double sd) {
  fix(term, system.number(term));
  const auto size = std::ssize(terms);
  for (auto row = size; row > 0; --row) covariance.insert(covariance.begin() + row * size, 0);
  covariance.resize(covariance.size() + size);
  covariance.push_back(sd * sd);
  terms.push_back(term);
}

MeasuredLaw with_striker(MeasuredLaw law, double mass) {
  const double ratio = law.system.mass.value() / mass;
  // A typed law is in newtons, and stays as it is.
  for (size_t i = 0; const Term row : law.terms) {
    for (const Term column : law.terms)
      law.covariance[i++] *= (is_typed(row) ? 1 : ratio) * (is_typed(column) ? 1 : ratio);
  }
  law.system = with_striker(std::move(law.system), mass);
  return law;
}

}  // namespace hailpinn

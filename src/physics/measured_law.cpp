#include "physics/measured_law.hpp"

#include "base/format.hpp"
#include "physics/presets.hpp"

namespace hailpinn {

bool MeasuredLaw::beyond(double peak_displacement) const {
  // The range comes from noisy records, and a repeat of a measured shot is not beyond it.
  constexpr double kMargin = 1.01;
  return measured() && !(peak_displacement <= kMargin * reach());
}

std::string MeasuredLaw::beyond(double peak_displacement, double speed) const {
  constexpr double kFaster = 1.05, kHeavier = 1.15;
  if (beyond(peak_displacement))
    return formatted("beyond the {:.3g} m that the law was measured on", reach());
  if (fastest && std::abs(speed) > kFaster * *fastest)
    return formatted("beyond the {:.3g} m/s that the law was measured at", *fastest);
  if (const auto mass = system.mass;
      mass && lightest && heaviest &&
      (*mass > kHeavier * *heaviest || kHeavier * *mass < *lightest)) {
    return formatted("beyond the striker of {:.3g} kg that the law was measured with",
                     std::clamp(*mass, *lightest, std::max(*lightest, *heaviest)));
  }
  return "";
}

void MeasuredLaw::stand_alone() {
  alternatives.clear();
  if (misfit) misfit = std::hypot(*misfit, std::exchange(tolerance, 0));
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
  for (MeasuredLaw& each : law.alternatives) each = with_striker(std::move(each), mass);
  law.system = with_striker(std::move(law.system), mass);
  return law;
}

}  // namespace hailpinn

#pragma once

#include <optional>

#include "physics/formula.hpp"
#include "physics/law.hpp"
#include "physics/load.hpp"

namespace hailpinn {

// Bonded: the law acts for ever. Unilateral: until the contact force falls to zero, after which
// the striker flies freely.
enum class Contact { bonded, unilateral };

// Positive while in contact. It watches u as well as the force, since even powers make the force
// positive again just below u = 0, and a striker that still moves inward has not left.
inline double contact_margin(const State& state, double force) {
  return std::max(state.v, std::min(state.u, force));
}

inline constexpr double kGravity = 9.80665;

struct System {
  Law law;
  Contact contact = Contact::bonded;
  Load load;
  std::optional<double> mass;  // kg that the terms are per; without it forces are per unit mass
  // Along u. The term `const` of the law includes minus this, so that every solver feels it.
  double gravity = 0;
  // A typed law, which adds to the terms. `Law` and its users know nothing of it.
  std::shared_ptr<const Formula> formula;
  std::vector<double> parameters;  // in its order

  [[nodiscard]] bool unilateral() const { return contact == Contact::unilateral; }

  // A term's coefficient, or a parameter of the typed law.
  [[nodiscard]] double& number(Term term) {
    return is_typed(term) ? parameters[term - kTermCount] : law.coefficients[term];
  }
  [[nodiscard]] double number(Term term) const { return const_cast<System&>(*this).number(term); }
  [[nodiscard]] Term numbers() const { return kTermCount + static_cast<int>(parameters.size()); }
  [[nodiscard]] std::string_view name(Term term) const {
    return is_typed(term) ? formula->parameters[term - kTermCount] : kTerms[term].name;
  }
  [[nodiscard]] Formula::Kind kind(Term term) const {
    return is_typed(term) ? formula->kinds[term - kTermCount] : Formula::Kind::plain;
  }
  // -1 if there is none. A parameter hides a term of its name.
  [[nodiscard]] Term find(std::string_view wanted) const {
    Term term = numbers() - 1;
    while (term >= 0 && name(term) != wanted) --term;
    return term;
  }

  // Sets a term's coefficient to 0, or leaves a parameter without a value.
  void forget(Term term) {
    if (!is_typed(term)) law.forget(term);
    number(term) = is_typed(term) ? NAN : term == kConstTerm ? -gravity : 0;
  }
  // Adds to a number. A scale is multiplied instead, by what is the same for a small change.
  void move(Term term, double by) {
    double& value = number(term);
    value = kind(term) == Formula::Kind::scale && value != 0 ? value * std::exp(by / value)
                                                             : value + by;
  }

  // Of the whole law, in N, on the way to a new depth and with any further states at 0.
  [[nodiscard]] double loading_force(double u, double v = 0) const;

  // Of the terms, per unit mass and without the weight.
  [[nodiscard]] double contact_force(const State& state) const {
    return law.contact_force(state) + gravity;
  }
  void set_gravity(double value) {
    law.coefficients[kConstTerm] += std::exchange(gravity, value) - value;
  }
  [[nodiscard]] double contact_margin(const State& state) const {
    return hailpinn::contact_margin(state, contact_force(state));
  }
};

// One initial value problem.
struct Shot {
  double u0 = 0;
  double v0 = 0;
  std::optional<double> duration;  // absent: until separation
};

}  // namespace hailpinn

#pragma once

// The term library. The equation of motion is u'' + sum(coefficient x term) = 0, with the load
// written as the term -F(t). Solvers, networks and regression all read this one table.

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <tuple>
#include <utility>

#include "physics/force_network.hpp"

namespace hailpinn {

struct TermInput : State {
  double load = 0;
  double sign_width = 1;
  const ForceNetwork* network = nullptr;
};

enum class Role { elastic, damping, hysteretic, forcing };

// Odd terms change sign with the state. One-sided terms do not, and so describe a contact.
enum class Parity { odd, one_sided, none };

// How often real laws have it. Discovery tries the commoner terms first, and prefers the linear.
enum class Prevalence { linear, usual, common, rare };

struct TermInfo {
  std::string_view name;
  std::string_view units;  // of its coefficient
  Role role;
  Parity parity;
  Prevalence prevalence = Prevalence::rare;
  double u_power = NAN, v_power = NAN;  // of a term that is a monomial in u and u'
};

template <class Formula>
struct TermDefinition {
  TermInfo info;
  Formula formula;
};

// clang-format off
inline constexpr std::tuple kTermTable{
    TermDefinition{{"u", "1/s^2", Role::elastic, Parity::odd, Prevalence::linear, 1, 0},
        [](const TermInput& x) { return Slopes{x.u, 1}; }},
    TermDefinition{{"u2", "1/(m s^2)", Role::elastic, Parity::one_sided, Prevalence::common, 2, 0},
        [](const TermInput& x) { return Slopes{x.u * x.u, 2 * x.u}; }},
    TermDefinition{{"u3", "1/(m^2 s^2)", Role::elastic, Parity::odd, Prevalence::usual, 3, 0},
        [](const TermInput& x) { return Slopes{x.u * x.u * x.u, 3 * (x.u * x.u)}; }},
    TermDefinition{{"u4", "1/(m^3 s^2)", Role::elastic, Parity::one_sided, Prevalence::rare, 4, 0},
        [](const TermInput& x) {
          return Slopes{(x.u * x.u) * (x.u * x.u), 4 * (x.u * x.u * x.u)};
        }},
    TermDefinition{{"v", "1/s", Role::damping, Parity::odd, Prevalence::linear, 0, 1},
        [](const TermInput& x) { return Slopes{x.v, 0, 1}; }},
    TermDefinition{{"v_abs_v", "1/m", Role::damping, Parity::odd, Prevalence::common},
        [](const TermInput& x) { return Slopes{x.v * std::abs(x.v), 0, 2 * std::abs(x.v)}; }},
    TermDefinition{{"u2_v", "1/(m^2 s)", Role::damping, Parity::odd, Prevalence::rare, 2, 1},
        [](const TermInput& x) { return Slopes{x.u * x.u * x.v, 2 * x.u * x.v, x.u * x.u}; }},
    TermDefinition{{"sign_v", "m/s^2", Role::damping, Parity::odd},
        [](const TermInput& x) {
          const double sign = std::tanh(x.v / x.sign_width);
          return Slopes{sign, 0, (1 - sign * sign) / x.sign_width};
        }},
    TermDefinition{{"sin_u", "m/s^2", Role::elastic, Parity::odd},
        [](const TermInput& x) { return Slopes{std::sin(x.u), std::cos(x.u)}; }},
    TermDefinition{{"hertz", "1/(m^0.5 s^2)", Role::elastic, Parity::one_sided,
                    Prevalence::rare, 1.5, 0},
        [](const TermInput& x) {
          const double root = std::sqrt(std::max(x.u, 0.0));
          return Slopes{x.u * root, 1.5 * root};
        }},
    TermDefinition{{"hertz_v", "1/(m^1.5 s)", Role::damping, Parity::one_sided,
                    Prevalence::rare, 1.5, 1},
        [](const TermInput& x) {
          const double root = std::sqrt(std::max(x.u, 0.0));
          return Slopes{x.u * root * x.v, 1.5 * root * x.v, x.u * root};
        }},
    TermDefinition{{"bouc_wen", "1/s^2", Role::hysteretic, Parity::odd},
        [](const TermInput& x) { return Slopes{x.z, 0, 0, 1}; }},
    TermDefinition{{"const", "m/s^2", Role::forcing, Parity::none},
        [](const TermInput&) { return Slopes{1}; }},
    TermDefinition{{"load", "1/kg", Role::forcing, Parity::none},
        [](const TermInput& x) { return Slopes{-x.load}; }},
    // Law::odd() asks the network for its parity.
    TermDefinition{{"potential", "1", Role::elastic, Parity::odd},
        [](const TermInput& x) { return x.network ? x.network->restoring(x.u) : Slopes{}; }},
    TermDefinition{{"dissipation", "1", Role::damping, Parity::odd},
        [](const TermInput& x) { return x.network ? x.network->damping(x.u, x.v) : Slopes{}; }},
};
// clang-format on

// An index into the table. Those past its end stand for the parameters of a system's typed law.
using Term = int;
inline constexpr int kTermCount = std::tuple_size_v<decltype(kTermTable)>;
inline constexpr auto kTerms =
    std::apply([](const auto&... term) { return std::array{term.info...}; }, kTermTable);

// -1 for a name that is not in the table.
constexpr Term find_term(std::string_view name) {
  const auto* found = std::ranges::find(kTerms, name, &TermInfo::name);
  return found == kTerms.end() ? -1 : static_cast<Term>(found - kTerms.begin());
}

inline constexpr Term kSignTerm = find_term("sign_v");
inline constexpr Term kHysteresisTerm = find_term("bouc_wen");
inline constexpr Term kConstTerm = find_term("const");
inline constexpr Term kLoadTerm = find_term("load");
inline constexpr Term kPotentialTerm = find_term("potential");
inline constexpr Term kDissipationTerm = find_term("dissipation");

constexpr bool is_typed(Term term) { return term >= kTermCount; }

// Its shape is not a formula but Law::network.
constexpr bool is_learned(Term term) { return term == kPotentialTerm || term == kDissipationTerm; }

inline Term term_of(const ForceNetwork::Unit& unit) {
  return unit.damps() ? kDissipationTerm : kPotentialTerm;
}

// Calls visit(term, formula) for every term. It unrolls, so each formula is inlined.
template <class Visit>
[[gnu::always_inline]] inline void for_each_term(Visit&& visit) {
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    (visit(I, std::get<I>(kTermTable).formula), ...);
  }(std::make_integer_sequence<int, kTermCount>{});
}

inline Slopes term_at(Term term, const TermInput& input) {
  Slopes result;
  for_each_term([&](Term each, auto formula) {
    if (each == term) result = formula(input);
  });
  return result;
}

}  // namespace hailpinn

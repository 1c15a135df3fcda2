#pragma once

#include "inverse/attempt.hpp"
#include "inverse/discovery/description_length.hpp"

namespace hailpinn {

// What a law is named for when a study has asked for it: it is believed until another is clearly
// better.
inline constexpr double kAskedBits = -6;

// One law on one rig, fitted.
struct Entrant {
  Attempt attempt;
  std::string law;
  int rival = -1;        // in Problem::rivals
  double name_bits = 0;  // to say which law it is

  [[nodiscard]] const Findings& findings() const { return attempt.setup.findings; }
  [[nodiscard]] bool asked() const { return name_bits == kAskedBits; }
};

// The sum of its terms, or the name of its typed law.
std::string law_name(const Setup& setup);

// Whether a fit leaves next to nothing but noise, with a force that a contact can have.
bool is_settled(const Attempt& attempt);

// Fits to the same samples, in the order of their description lengths.
class Ranking {
 public:
  Ranking(const Setup& setup, bool correlated) : description_(setup, correlated) {}

  struct Place : Entrant {
    double deviance;
    double numbers;  // that were fitted
    bool unphysical;
    mutable std::optional<double> known_misfit;

    [[nodiscard]] double misfit() const;  // as a share of the signals
    [[nodiscard]] bool settled() const;
  };

  // It takes the place of a poorer fit of the same law on the same rig.
  void enter(Entrant entrant);
  void enter_all(std::vector<Entrant> entrants);

  [[nodiscard]] double bits(const Place& place) const;
  // Akaike's criterion, which is milder on a law with numbers to spare.
  [[nodiscard]] double akaike(const Place& place) const;
  // The shortest first: all, or those on one rig. They last as long as the ranking.
  [[nodiscard]] std::vector<const Place*> places(const Findings* rig = nullptr) const;
  [[nodiscard]] const Place& best() const { return *places()[0]; }

 private:
  DescriptionLength description_;
  std::vector<std::shared_ptr<const Place>> standing_, replaced_;
};

}  // namespace hailpinn

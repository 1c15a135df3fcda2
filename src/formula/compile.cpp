#include "formula/compile.hpp"

#include <mutex>
#include <span>

#include "base/format.hpp"
#include "formula/expression.hpp"
#include "formula/symengine_module.hpp"
#include "store/module.hpp"

namespace hailpinn {
namespace {

// By Formula::Input.
constexpr std::array<std::string_view, Formula::first_state> kInputs{"u",     "v",  "t",   "load",
                                                                     "u_max", "v0", "mass"};

Formula machine_code(const std::vector<std::string>& expressions) {
  constexpr size_t kMostKept = 1000;
  static std::mutex mutex;
  static std::map<std::vector<std::string>, Formula> kept;
  const std::lock_guard lock(mutex);
  if (const auto found = kept.find(expressions); found != kept.end()) return found->second;
  static const auto open =
      reinterpret_cast<decltype(&hailpinn_open_symengine)>(load_module("symengine"));
  Formula code;
  try {
    open(expressions, code);
  } catch (const std::exception&) {
    throw FormulaError("",
                       "has a constant part with no real value, such as 1 / 0 or sqrt(-1), in "
                       "itself or in a state");
  }
  if (kept.size() == kMostKept) kept.clear();
  return kept[expressions] = code;
}

}  // namespace

bool is_reserved_name(std::string_view name) {
  return is_function_name(name) || std::ranges::find(kInputs, name) < &kInputs[Formula::v0];
}

std::shared_ptr<const Formula> compile(const FormulaText& text,
                                       const std::optional<std::set<std::string>>& parameters) {
  const int states = static_cast<int>(text.states.size());
  if (states > Formula::kMostStates) {
    throw FormulaError(
        text.states.rbegin()->first,
        formatted("is one too many: a law may have {} states", Formula::kMostStates));
  }
  std::vector<std::string> used;
  bool remembers = false;
  const auto input_of = [&](const std::string& name) -> int {
    if (const auto state = text.states.find(name); state != text.states.end())
      return Formula::first_state + std::distance(text.states.begin(), state);
    const bool given = parameters && parameters->contains(name);
    if (const auto* own = std::ranges::find(kInputs, name); own != kInputs.end() && !given) {
      remembers |= own == &kInputs[Formula::u_max];
      return own - kInputs.begin();
    }
    if (parameters && !given) return -1;
    const auto place = std::ranges::find(used, name) - used.begin();
    if (place == Formula::kMostParameters)
      throw InputError(formatted("may have {} parameters", Formula::kMostParameters));
    if (place == std::ssize(used)) used.push_back(name);
    return Formula::first_state + states + place;
  };
  std::vector<std::string> expressions;
  const auto add = [&](const std::string& state, const std::string& expression) {
    try {
      expressions.push_back(translate(expression, input_of));
    } catch (const InputError& error) {
      throw FormulaError(state, error.what());
    }
  };
  add("", text.force);
  add("", text.braking.empty() ? text.force : text.braking);
  for (const auto& [state, rate] : text.states) add(state, rate);
  Formula formula = machine_code(expressions);
  const auto kinds = std::span(formula.kinds).subspan(Formula::first_state + states, used.size());
  formula.kinds = std::vector(kinds.begin(), kinds.end());
  formula.text = text;
  formula.parameters = std::move(used);
  formula.remembers = remembers;
  return std::make_shared<Formula>(std::move(formula));
}

}  // namespace hailpinn

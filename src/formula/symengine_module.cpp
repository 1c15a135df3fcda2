#include "formula/symengine_module.hpp"

#include <symengine/llvm_double.h>
#include <symengine/parser.h>
#include <symengine/subs.h>
#include <symengine/visitor.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

namespace hailpinn {
namespace {

namespace se = SymEngine;
using Expression = se::RCP<const se::Basic>;
using Symbol = se::RCP<const se::Symbol>;

// SymEngine finds the overloads of bvisit() by their name.
// NOLINTBEGIN(bugprone-virtual-near-miss,bugprone-derived-method-shadowing-base-method)

// The only function of our language that SymEngine does not know is if().
class Lowering : public se::BaseVisitor<Lowering, se::TransformVisitor> {
 public:
  using se::TransformVisitor::bvisit;

  void bvisit(const se::FunctionSymbol& call) {
    const se::vec_basic parts = call.get_args();
    const auto condition = se::rcp_static_cast<const se::Boolean>(apply(parts[0]));
    const auto yes = apply(parts[1]), no = apply(parts[2]);
    result_ = se::piecewise({{yes, condition}, {no, se::boolTrue}});
  }
};

// pow() takes five times as long as sqrt(), and Hertz's law is the commonest of all.
class Roots : public se::BaseVisitor<Roots, se::TransformVisitor> {
 public:
  using se::TransformVisitor::bvisit;

  void bvisit(const se::Pow& power) {
    const Expression base = apply(power.get_base()), exponent = apply(power.get_exp());
    const double quarters = se::is_a_Number(*exponent) ? 4 * se::eval_double(*exponent) : 0;
    if (quarters != std::round(quarters) || std::abs(quarters) > 32 ||
        std::fmod(quarters, 4) == 0) {
      result_ = se::pow(base, exponent);
      return;
    }
    const bool halves = std::fmod(quarters, 2) == 0;
    const auto root = [](const Expression& of) { return se::unevaluated_expr(se::sqrt(of)); };
    result_ = se::pow(halves ? root(base) : root(root(base)),
                      se::integer(std::lround(halves ? quarters / 2 : quarters)));
  }
};
// NOLINTEND(bugprone-virtual-near-miss,bugprone-derived-method-shadowing-base-method)

bool has_kink(const se::Basic& part) {
  return se::is_a<se::Abs>(part) || se::is_a<se::Sign>(part) || se::is_a<se::Max>(part) ||
         se::is_a<se::Min>(part) || se::is_a<se::Piecewise>(part);
}

// Puts a symbol for each outermost part with a kink, which SymEngine does not differentiate.
class Smoothing : public se::BaseVisitor<Smoothing, se::TransformVisitor> {
 public:
  using se::TransformVisitor::bvisit;
  se::map_basic_basic parts;  // by symbol

  Expression apply(const Expression& part) override {
    if (!has_kink(*part)) return se::TransformVisitor::apply(part);
    return parts.emplace(se::symbol("kink" + std::to_string(parts.size())), part).first->first;
  }
};

Expression slope(const Expression& of, const Symbol& by) {
  if (!se::has_symbol(*of, *by) || se::is_a<se::Sign>(*of)) return se::zero;
  const se::vec_basic inner = of->get_args();
  if (se::is_a<se::Abs>(*of)) return se::mul(se::sign(inner[0]), slope(inner[0], by));
  if (has_kink(*of)) {
    se::PiecewiseVec branches;
    if (se::is_a<se::Piecewise>(*of)) {
      branches = se::down_cast<const se::Piecewise&>(*of).get_vec();
    } else {
      for (const Expression& each : inner) branches.emplace_back(each, se::Eq(each, of));
      branches.back().second = se::boolTrue;
    }
    for (auto& [value, condition] : branches) value = slope(value, by);
    return se::piecewise(branches);
  }
  Smoothing smoothing;
  const Expression smooth = smoothing.apply(of);
  Expression sum = se::xreplace(smooth->diff(by), smoothing.parts);
  for (const auto& [symbol, part] : smoothing.parts) {
    const Expression outer = smooth->diff(se::rcp_static_cast<const se::Symbol>(symbol));
    sum = se::add(sum, se::mul(se::xreplace(outer, smoothing.parts), slope(part, by)));
  }
  return sum;
}

MachineCode machine_code(const se::vec_basic& inputs, se::vec_basic outputs) {
  for (Expression& output : outputs) output = Roots().apply(output);
  const auto code = std::make_shared<se::LLVMDoubleVisitor>();
  code->init(inputs, outputs, false, 1);
  return [code](double* results, const double* arguments) { code->call(results, arguments); };
}

FormulaSlopes differentiate(const se::vec_basic& inputs, const se::vec_basic& outputs) {
  FormulaSlopes slopes;
  se::vec_basic all = outputs;
  for (int output = 0; output < std::ssize(outputs); ++output) {
    for (int input = 0; input < std::ssize(inputs); ++input) {
      const Expression entry =
          slope(outputs[output], se::rcp_static_cast<const se::Symbol>(inputs[input]));
      if (se::eq(*entry, *se::zero)) continue;
      slopes.entries.push_back({output, input});
      all.push_back(entry);
    }
  }
  slopes.evaluate = machine_code(inputs, all);
  return slopes;
}

// Notes the kinds of the inputs in a part, and gives whether it has an exponent that is no number.
bool classify(const Expression& part, const se::vec_basic& inputs, Formula& formula) {
  const auto mark = [&](const Expression& symbol, Formula::Kind kind) {
    const auto found =
        std::ranges::find_if(inputs, [&](auto& each) { return se::eq(*each, *symbol); });
    if (found == inputs.end()) return;
    Formula::Kind& known = formula.kinds[found - inputs.begin()];
    known = std::max(known, kind);
  };
  formula.jumps |= se::is_a<se::Sign>(*part) || se::is_a<se::Piecewise>(*part);
  const se::vec_basic inner = part->get_args();
  bool free_power = se::is_a<se::Pow>(*part) && !se::is_a_Number(*inner[1]);
  if (free_power && !se::is_a<se::Constant>(*inner[0])) {
    for (const Expression& symbol : se::free_symbols(*inner[1]))
      mark(symbol, Formula::Kind::exponent);
  }
  if ((se::is_a<se::Sin>(*part) || se::is_a<se::Cos>(*part)) &&
      se::has_symbol(*part, *inputs[Formula::t])) {
    const auto time = se::rcp_static_cast<const se::Symbol>(inputs[Formula::t]);
    for (const Expression& symbol : se::free_symbols(*slope(inner[0], time)))
      mark(symbol, Formula::Kind::frequency);
  }
  for (const Expression& each : inner) free_power |= classify(each, inputs, formula);
  if (free_power && se::is_a<se::Mul>(*part)) {
    for (const Expression& factor : inner) mark(factor, Formula::Kind::scale);
  }
  return free_power;
}

}  // namespace

void hailpinn_open_symengine(const std::vector<std::string>& expressions, Formula& compiled) {
  se::vec_basic inputs, outputs;
  for (int i = 0; i < Formula::kMostInputs; ++i)
    inputs.emplace_back(se::symbol("x" + std::to_string(i)));
  compiled.kinds.assign(inputs.size(), Formula::Kind::plain);
  for (const std::string& text : expressions)
    classify(outputs.emplace_back(Lowering().apply(se::parse(text))), inputs, compiled);
  compiled.evaluate = machine_code(inputs, outputs);
  compiled.slopes =
      [inputs, outputs,
       kept = std::make_shared<std::optional<FormulaSlopes>>()]() -> const FormulaSlopes& {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return *kept ? **kept : kept->emplace(differentiate(inputs, outputs));
  };
}

}  // namespace hailpinn

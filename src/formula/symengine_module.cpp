#include "formula/symengine_module.hpp"

#include <symengine/llvm_double.h>
#include <symengine/parser.h>
#include <symengine/visitor.h>

#include <memory>

namespace hailpinn {
namespace {

namespace se = SymEngine;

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

}  // namespace

void hailpinn_open_symengine(const std::vector<std::string>& expressions, int inputs,
                             std::function<void(double*, const double*)>& compiled) {
  se::vec_basic symbols, outputs;
  for (int i = 0; i < inputs; ++i) symbols.emplace_back(se::symbol("x" + std::to_string(i)));
  for (const std::string& text : expressions) outputs.push_back(Lowering().apply(se::parse(text)));
  const auto code = std::make_shared<se::LLVMDoubleVisitor>();
  code->init(symbols, outputs, false, 1);
  compiled = [code](double* results, const double* arguments) { code->call(results, arguments); };
}

}  // namespace hailpinn

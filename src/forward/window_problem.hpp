#pragma once

#include "forward/model.hpp"
#include "forward/recipe.hpp"
#include "kernels/fused_passes.hpp"
#include "kernels/row_rules.hpp"
#include "learn/first_order.hpp"
#include "physics/response.hpp"

namespace hailpinn {

struct PointRow;

struct Observation {
  double t, u;
};

// One speed's part in one window, in SI.
struct WindowSegment {
  double coordinate = 0;
  State start;
  double begin = 0;
  double span = 1;
  double gain = 1;             // the displacement that a network output of 1 stands for
  double residual_weight = 1;  // on its residual, which is in units of gain / span^2
  std::vector<Observation> data;

  // For a typed law. A state's residual is in units of its own gain / span.
  struct FurtherState {
    double start, gain, residual_weight;
  };
  std::vector<FurtherState> further;
  double v0 = 0, deepest = 0;
  FullEquation::Leaving leaving = FullEquation::Leaving::held;

  // Starts it from this point, with states of these sizes. Its span and gain must be set.
  void start_typed(const FullEquation::Point& point, const FullEquation::Tangent& tangent,
                   std::span<const double> sizes, double speed);
};

// The loss of one window: mean squares of the equation's residual, of the misses in the initial
// values where those are soft, and of the misfit to any data, each averaged over the segments.
class WindowProblem final : public LeastSquares {
 public:
  enum class Part { physics, data, all };

  // With a device, the hidden weights are never held.
  WindowProblem(const System& system, const Recipe& recipe, std::vector<WindowSegment> segments,
                const Nodes& times, Device* device = nullptr);

  // Sets the hidden weights. Held, they are no unknowns, and the heads part into small problems.
  void set_hidden(const Eigen::VectorXd& hidden, bool hold);
  void damp_hidden(double factor) { damping_scale_.tail(layout_.shared) *= factor; }
  void copy_weights(const WindowProblem& other);

  void collocate(const Nodes& times);  // as many as before
  // The law is then its tangent at these curves, one for each head. None makes it whole again.
  void linearise_about(std::span<const Path> guesses);
  void set_data_weight(double weight) { data_root_ = std::sqrt(weight); }

  void evaluate(const Eigen::VectorXd& x, Eigen::VectorXd& rows,
                std::span<Rows<double>> jacobians) override;
  double gradient(const Eigen::VectorXd& x, Eigen::VectorXd& gradient, Part part = Part::all);
  // Those on the device, or none.
  std::unique_ptr<NormalEquations> normal_equations();
  // Those that the device can take, if any. They end at each multiple of `period`, and keep `best`
  // at the lowest cost.
  AdamOffload offload(int period, Eigen::VectorXd& best, double& best_cost);

  // At the present unknowns: the worst segment's root mean square, for a separable network.
  double worst_segment();
  // The size of the equation's residual at each collocation time, over all segments.
  Eigen::VectorXd residual_profile();

  [[nodiscard]] Window window(const Frame& frame, double begin, double end) const;

 private:
  enum class Kind { equation, state, start, data };

  using HeadRows = RowTerms<Lanes>;  // one head's rows in a patch
  struct Patch {
    Kind kind;
    int output;  // that the rows of an equation or a state are for
    int first_row, first_point;
    std::vector<HeadRows> heads;
    Jets factor, z_factor;
  };
  // The law is force + by_u u + by_v v.
  struct LawTangent {
    Lanes force, by_u, by_v;
  };
  struct Slot {
    HeadRows& rows;
    int lane;
  };

  void place(Kind kind, int output, int count,
             const std::function<double(const WindowSegment&, int)>& tau,
             const std::function<void(const WindowSegment&, int, Slot)>& fill);
  [[nodiscard]] Eigen::VectorXd hidden() const;
  Lanes residual(int patch, int head, const Jets* jets, Jets* seeds) const;
  Lanes typed_residual(int patch, int head, const Jets* jets, Jets* seeds) const;
  [[nodiscard]] Sweep sweep(const Eigen::VectorXd& x, Sweep::Rule rule) const;
  Sweep row_sweep(const Eigen::VectorXd& x, Eigen::VectorXd& rows) const;
  Sweep loss_sweep(const Eigen::VectorXd& x, Part part);
  [[nodiscard]] std::vector<PointRow> point_rows() const;
  Passes& passes() { return device_ ? static_cast<Passes&>(*device_) : fused_; }

  const System& system_;
  NetworkShape shape_;
  Precision precision_;
  bool built_in_, physics_;
  std::vector<WindowSegment> segments_;
  int heads_, outputs_, times_ = 0;
  double data_root_ = 1;
  FusedPasses fused_;
  Device* device_;
  std::vector<Points> points_;
  std::vector<Patch> patches_;        // those of the data come last
  std::vector<LawTangent> tangents_;  // by patch of the equation, and head
  Eigen::VectorXd scratch_, held_;
  struct Typed;  // the scratch space of a typed law
  std::shared_ptr<Typed> typed_;
};

}  // namespace hailpinn

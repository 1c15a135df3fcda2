#pragma once

// Adam on one network, by one block of threads, from the inputs to the new weights. Points go
// through 32 at a time, and their jets stay in the block's shared memory and registers. The CPU
// can play the threads in turn, which is how the code is tested without a GPU.

#include <cstdint>

#include "kernels/descent.hpp"
#include "physics/terms.hpp"

#ifdef __CUDA_ARCH__
#define HAILPINN_UNROLL _Pragma("unroll")
#define HAILPINN_UNROLL_BY_4 _Pragma("unroll 4")
#else
#define HAILPINN_UNROLL
#define HAILPINN_UNROLL_BY_4
#endif

namespace hailpinn {

// A batch in memory. Each member has a stretch of `data`, and one of `work`, which starts as zeros.
struct DescentBatch {
  static constexpr int kPoints = 32;
  // In a member's data, after x, mean, square and best, and then best_cost and the costs.
  struct Setting {
    double coefficients[kTermCount], sign_width;
    int steps;
  };

  int members, inputs, width, depth, size, patches, most_steps;
  Activation activation;
  double* data;
  float* work;

  [[nodiscard]] constexpr int padded() const { return width <= 32 ? 32 : width <= 64 ? 64 : 128; }
  // The read-out is one layer more.
  [[nodiscard]] constexpr int padded_size() const {
    return (depth + 1) * (padded() + 1) * padded();
  }
  [[nodiscard]] constexpr int64_t work_size() const {
    return 3 * padded_size() + depth * 3 * kPoints * padded();
  }
  [[nodiscard]] constexpr int64_t results_size() const { return 4 * size + 1 + most_steps; }
  [[nodiscard]] constexpr int64_t data_size() const {
    return results_size() + (sizeof(Setting) + most_steps * sizeof(AdamStep) +
                             sizeof(PointRow) * patches * kPoints) /
                                sizeof(double);
  }

  struct Member {
    double *x, *mean, *square, *best, *best_cost, *costs;
    Setting* setting;
    AdamStep* steps;
    PointRow* rows;
  };
  [[nodiscard]] HAILPINN_KERNEL Member member(int index) const {
    double* x = data + index * data_size();
    auto* setting = reinterpret_cast<Setting*>(x + results_size());
    auto* steps = reinterpret_cast<AdamStep*>(setting + 1);
    return {x,
            x + size,
            x + 2 * size,
            x + 3 * size,
            x + 4 * size,
            x + 4 * size + 1,
            setting,
            steps,
            reinterpret_cast<PointRow*>(steps + most_steps)};
  }
};

// Four numbers that move in one instruction.
struct alignas(16) Quad {
  float at[4];
};

// W is the width, padded with units whose weights stay zero.
template <int W, Activation Kind>
class DescentKernel {
 public:
  static constexpr int kThreads = 2 * W, kQuads = W / 4, kPoints = DescentBatch::kPoints;

  // A unit's values, first and second derivatives. The spare quad spreads units over the banks.
  using Unit = Quad[25];
  struct Shared {
    Unit jets[2][W], input[2], output;
    Quad weights[W * kQuads];
    double costs[kPoints];
    bool better;
  };
  // A thread has four units by three jets by four points.
  struct Tile {
    Quad at[4][3];
  };

  HAILPINN_KERNEL DescentKernel(const DescentBatch& batch, int index, Shared& shared)
      : batch_(batch),
        member_(batch.member(index)),
        shared_(shared),
        forward_(reinterpret_cast<Quad*>(batch.work + index * batch.work_size())),
        backward_(forward_ + batch.padded_size() / 4),
        gradient_(backward_ + batch.padded_size() / 4),
        kept_(gradient_ + batch.padded_size() / 4) {}

  // each(phase) calls phase(thread, its tile) for all threads, and then they wait for one another.
  template <class Each>
  HAILPINN_KERNEL void run(Each each) const {
    each([&](int t, Tile&) { update(t, nullptr); });
    for (int step = 0; step < member_.setting->steps; ++step) {
      for (int patch = 0; patch < batch_.patches; ++patch) pass(each, patch);
      each([&](int t, Tile&) {
        if (t > 0) return;
        double cost = 0;
        for (const double part : shared_.costs) cost += part;
        member_.costs[step] = cost;
        shared_.better = cost < *member_.best_cost;
        if (shared_.better) *member_.best_cost = cost;
      });
      each([&](int t, Tile&) { update(t, member_.steps + step); });
    }
  }

 private:
  // Neighbouring threads read the same quads, which halves the traffic of shared memory.
  static constexpr int points_of(int t) { return t / 2 % 8; }
  static constexpr int units_of(int t) { return t % 2 + t / 16 * 2; }
  // In quads. Input W is the bias.
  static constexpr int start(int layer, int input = 0) {
    return (layer * (W + 1) + input) * kQuads;
  }
  template <class Q>
  static constexpr auto& cell(Q* quads, int index) {
    return quads[index / 4].at[index % 4];
  }

  template <class Each>
  HAILPINN_KERNEL void pass(Each each, int patch) const {
    const PointRow* rows = member_.rows + patch * kPoints;
    const int top = batch_.depth - 1;
    Unit *last = shared_.jets[top % 2], *before = shared_.jets[1 - top % 2];
    each([&](int t, Tile&) {
      if (t >= kPoints) return;
      const float input[2][3] = {{2 * rows[t].tau - 1, 2, 0}, {rows[t].other, 0, 0}};
      HAILPINN_UNROLL
      for (int i = 0; i < 6; ++i)
        cell(shared_.input[i / 3], i % 3 * kPoints + t) = input[i / 3][i % 3];
    });
    each([&](int t, Tile& z) {
      if (top > 0) stage(t, forward_ + start(1));
      z = recall(t, 0);
      put<false>(t, z, z, shared_.jets[0]);
    });
    for (int l = 1; l <= top; ++l) {
      if (l > 1) each([&](int t, Tile&) { stage(t, forward_ + start(l)); });
      each([&](int t, Tile& z) {
        z = layer<W>(t, shared_.jets[1 - l % 2], shared_.weights,
                     forward_[start(l, W) + units_of(t)]);
        if (l < top) keep(t, l, z);
        put<false>(t, z, z, shared_.jets[l % 2]);
      });
    }
    each([&](int t, Tile&) {
      if (top > 0) stage(t, backward_ + start(top));
      for (int row = t; row < 3 * kPoints; row += kThreads) read_out(row, last);
    });
    each([&](int t, Tile&) {
      if (t < kPoints) apply_rule(t, rows[t]);
    });
    each([&](int t, Tile&) {
      if (t < W) cell(gradient_ + start(top + 1), t) += dot(last[t], shared_.output);
      if (t == W) cell(gradient_ + start(top + 1, W), 0) += value_sum(shared_.output);
    });
    // From here `last` holds a layer's adjoints, and `before` its inputs.
    each([&](int t, Tile& z) {
      put<true>(t, z, layer<1>(t, &shared_.output, forward_ + start(top + 1), {}), last);
    });
    for (int l = top; l > 0; --l) {
      each([&](int t, Tile& by) {
        add_gradient(t, l, before, last);
        by = layer<W>(t, last, shared_.weights, {});
      });
      each([&](int t, Tile& by) {
        put<true>(t, recall(t, l - 1), by, last);
        if (l == 1) return;
        stage(t, backward_ + start(l - 1));
        by = recall(t, l - 2);
        put<false>(t, by, by, before);
      });
    }
    each([&](int t, Tile&) {
      cell(gradient_ + start(0, t / W), t % W) += dot(last[t % W], shared_.input[t / W]);
      if (t < W) cell(gradient_ + start(0, W), t) += value_sum(last[t]);
    });
  }

  HAILPINN_KERNEL void stage(int t, const Quad* weights) const {
    HAILPINN_UNROLL
    for (int i = 0; i < W * kQuads; i += kThreads) shared_.weights[i + t] = weights[i + t];
  }

  template <int Inputs>
  HAILPINN_KERNEL static Tile layer(int t, const Unit* inputs, const Quad* weights, Quad bias) {
    Tile z{};
    HAILPINN_UNROLL
    for (int i = 0; i < 16; ++i) z.at[i / 4][0].at[i % 4] = bias.at[i / 4];
    HAILPINN_UNROLL_BY_4
    for (int k = 0; k < Inputs; ++k) {
      const Quad w = weights[k * kQuads + units_of(t)];
      HAILPINN_UNROLL
      for (int jet = 0; jet < 3; ++jet) {
        const Quad x = inputs[k][8 * jet + points_of(t)];
        HAILPINN_UNROLL
        for (int i = 0; i < 16; ++i) z.at[i / 4][jet].at[i % 4] += w.at[i / 4] * x.at[i % 4];
      }
    }
    return z;
  }

  // The sums of the middle layers wait in global memory. Those of the first cost less to redo.
  HAILPINN_KERNEL void keep(int t, int l, const Tile& z) const {
    HAILPINN_UNROLL
    for (int i = 0; i < 12; ++i) kept_[(12 * l + i) * kThreads + t] = z.at[i / 3][i % 3];
  }
  [[nodiscard]] HAILPINN_KERNEL Tile recall(int t, int l) const {
    if (l == 0) return layer<2>(t, shared_.input, forward_, forward_[start(0, W) + units_of(t)]);
    Tile z;
    HAILPINN_UNROLL
    for (int i = 0; i < 12; ++i) z.at[i / 3][i % 3] = kept_[(12 * l + i) * kThreads + t];
    return z;
  }

  // Writes the activation of z or, backward, the adjoint of z from that of its activation.
  template <bool Backward>
  HAILPINN_KERNEL static void put(int t, const Tile& z, const Tile& by, Unit* to) {
    HAILPINN_UNROLL
    for (int unit = 0; unit < 4; ++unit) {
      Quad out[3];
      HAILPINN_UNROLL
      for (int i = 0; i < 4; ++i) {
        const auto jet_of = [&](const Quad* q) {
          return Jet<float>{q[0].at[i], q[1].at[i], q[2].at[i]};
        };
        const Jet<float> sum = jet_of(z.at[unit]);
        const auto s =
            bends<float, Kind>(sum.value, std::tanh(tanh_argument<float, Kind>(sum.value)));
        const Jet<float> jet =
            Backward ? deactivated(s, sum, jet_of(by.at[unit])) : activated(s, sum);
        out[0].at[i] = jet.value;
        out[1].at[i] = jet.first;
        out[2].at[i] = jet.second;
      }
      HAILPINN_UNROLL
      for (int jet = 0; jet < 3; ++jet)
        to[4 * units_of(t) + unit][8 * jet + points_of(t)] = out[jet];
    }
  }

  HAILPINN_KERNEL static float add_dot(float sum, Quad a, Quad b) {
    HAILPINN_UNROLL
    for (int i = 0; i < 4; ++i) sum += a.at[i] * b.at[i];
    return sum;
  }
  HAILPINN_KERNEL static float dot(const Unit& a, const Unit& b) {
    float sum = 0;
    for (int i = 0; i < 24; ++i) sum = add_dot(sum, a[i], b[i]);
    return sum;
  }
  HAILPINN_KERNEL static float value_sum(const Unit& a) {
    float sum = 0;
    for (int i = 0; i < 8; ++i) sum = add_dot(sum, a[i], {1, 1, 1, 1});
    return sum;
  }

  HAILPINN_KERNEL void read_out(int row, const Unit* last) const {
    float sum = row < kPoints ? cell(forward_ + start(batch_.depth, W), 0) : 0;
    for (int q = 0; q < kQuads; ++q) {
      const Unit* units = last + 4 * q;
      sum = add_dot(
          sum, forward_[start(batch_.depth) + q],
          {cell(units[0], row), cell(units[1], row), cell(units[2], row), cell(units[3], row)});
    }
    cell(shared_.output, row) = sum;
  }

  template <int Index = 0>
  HAILPINN_KERNEL void add_terms(const TermInput& input, Jet<double>& force) const {
    if constexpr (Index != kPotentialTerm && Index != kDissipationTerm) {
      using Formula = decltype(std::tuple_element_t<Index, decltype(kTermTable)>::formula);
      if (const double factor = member_.setting->coefficients[Index]; factor != 0) {
        const Slopes term = Formula{}(input);
        force = {force.value + factor * term.value, force.first + factor * term.by_u,
                 force.second + factor * term.by_v};
      }
    }
    if constexpr (Index + 1 < kTermCount) add_terms<Index + 1>(input, force);
  }

  // Puts the seeds of a point in place of its jets.
  HAILPINN_KERNEL void apply_rule(int t, const PointRow& row) const {
    float &value = cell(shared_.output, t), &first = cell(shared_.output, kPoints + t),
          &second = cell(shared_.output, 2 * kPoints + t);
    const RowTerms<double>& in = row.terms;
    const Jet<double> y = product(row.factor, {value, first, second});
    const double u = in.u + in.gain * y.value, slope = in.slope + in.gain * y.first;
    Jet<double> force{}, by_y{};
    if (row.root == 0)
      add_terms({{u, slope / in.span}, in.load, member_.setting->sign_width}, force);
    const double miss =
        row.root == 0 ? equation_row(in, y, force, by_y) : misfit_row(in, row.root, u, slope, by_y);
    const Jet<double> seeds = pull_back(row.factor, by_y);
    shared_.costs[t] += miss * miss;
    value = static_cast<float>(2 * miss * seeds.value);
    first = static_cast<float>(2 * miss * seeds.first);
    second = static_cast<float>(2 * miss * seeds.second);
  }

  // A thread has every eighth input, for its four units.
  HAILPINN_KERNEL void add_gradient(int t, int l, const Unit* inputs, const Unit* adjoints) const {
    Quad* gradient = gradient_ + start(l, points_of(t)) + units_of(t);
    Quad sums[W / 8];
    HAILPINN_UNROLL
    for (int m = 0; m < W / 8; ++m) sums[m] = gradient[8 * m * kQuads];
    for (int r = 0; r < 24; ++r) {
      const Unit* own = adjoints + 4 * units_of(t);
      const Quad by[4] = {own[0][r], own[1][r], own[2][r], own[3][r]};
      HAILPINN_UNROLL
      for (int m = 0; m < W / 8; ++m) {
        const Quad x = inputs[8 * m + points_of(t)][r];
        HAILPINN_UNROLL
        for (int unit = 0; unit < 4; ++unit)
          sums[m].at[unit] = add_dot(sums[m].at[unit], x, by[unit]);
      }
    }
    HAILPINN_UNROLL
    for (int m = 0; m < W / 8; ++m) gradient[8 * m * kQuads] = sums[m];
    if (t < W) cell(gradient_ + start(l, W), t) += value_sum(adjoints[t]);
  }

  // Takes a step, if there is one, and copies the weights to their padded places.
  HAILPINN_KERNEL void update(int t, const AdamStep* step) const {
    if (t < kPoints) shared_.costs[t] = 0;
    const int width = batch_.width, first = batch_.inputs + 1;
    for (int i = t; i < batch_.size; i += kThreads) {
      int l = batch_.depth, input = i < width ? 0 : W, unit = i < width ? i : 0;
      if (i > width) {
        const int line = (i - width - 1) / width;
        l = line < first ? 0 : 1 + (line - first) / (width + 1);
        input = l == 0 ? line : (line - first) % (width + 1);
        if (input == (l == 0 ? batch_.inputs : width)) input = W;
        unit = (i - width - 1) % width;
      }
      double x = member_.x[i];
      if (step) {
        float& gradient = cell(gradient_ + start(l, input), unit);
        if (shared_.better) member_.best[i] = x;
        step->apply(gradient, member_.mean[i], member_.square[i], x);
        member_.x[i] = x;
        gradient = 0;
      }
      cell(forward_ + start(l, input), unit) = static_cast<float>(x);
      if (input < W) cell(backward_ + start(l, unit), input) = static_cast<float>(x);
    }
  }

  DescentBatch batch_;
  DescentBatch::Member member_;
  Shared& shared_;
  Quad *forward_, *backward_, *gradient_, *kept_;  // backward_ has the weights transposed
};

// Calls use<Kernel>() with the kernel for this batch.
template <class Use>
auto with_descent_kernel(const DescentBatch& batch, Use use) {
  const auto by_width = [&]<Activation Kind>() {
    if (batch.padded() == 32) return use.template operator()<DescentKernel<32, Kind>>();
    if (batch.padded() == 64) return use.template operator()<DescentKernel<64, Kind>>();
    return use.template operator()<DescentKernel<Descent::kWidest, Kind>>();
  };
  if (batch.activation == Activation::tanh) return by_width.template operator()<Activation::tanh>();
  return by_width.template operator()<Activation::swish>();
}

// On the current GPU's default stream. False if its blocks have too little shared memory.
bool launch(const DescentBatch& batch);

}  // namespace hailpinn

#include "panel/plate.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

void add_elasticity(const Plate& plate, const Movement& a, const Movement& b, double along,
                    double across, Structure& structure) {
  for (const int i : {0, 1}) {
    for (const int j : {0, 1}) {
      structure.add(i == j ? along : across, plate.stretch(a, i), plate.stretch(b, j));
      structure.add((along - across) / 2, plate.shear(a, i), plate.shear(b, j));
    }
  }
}

// For each edge of the mesh but a mirror.
void for_each_edge(const Plate& plate, auto visit) {
  for (const int direction : {0, 1}) {
    for (int end = 0; end < 2 - plate.mesh.sides[direction].mirrored; ++end)
      visit(plate.panel.edge(direction, end), direction, end);
  }
}

// A frame holds the plies together, but lets them slide.
void support(const Plate& plate, const Movement& movement, Structure& structure) {
  for_each_edge(plate, [&](Edge edge, int direction, int end) {
    if (edge == Edge::clamped) {
      const Derivative outward =
          plate.mesh.in(direction, movement.potential ? &Side::slope : &Side::value);
      structure.restrain({{1, {movement.fields[direction], outward}}}, direction, end, 0);
    }
    if (edge == Edge::free ||
        (edge == Edge::frame && !(movement.potential && movement.fields[0] > 0)))
      structure.release(movement.fields[1 - direction], direction, end, !movement.potential);
  });
}

void add_frame(const Plate& plate, double shift, Structure& structure) {
  const EdgeFrame& frame = plate.panel.frame;
  for_each_edge(plate, [&](Edge edge, int direction, int end) {
    if (edge != Edge::frame) return;
    const auto of_edge = [&](Operator Side::* along) {
      Strain strain{0, plate.mesh.in(1 - direction, along)};
      (direction == 0 ? strain.derivative.x : strain.derivative.y) =
          &plate.mesh.sides[direction].end_value[end];
      return strain;
    };
    structure.add(frame.bending, of_edge(&Side::curvature), of_edge(&Side::curvature));
    structure.add(shift * frame.mass, of_edge(&Side::value), of_edge(&Side::value));
    std::vector<std::pair<double, Strain>> twist;
    for (int field = 0; const double share : plate.laminate.mean)
      twist.emplace_back(share, plate.shear(plate.movement(field++), 0));
    if (frame.torsion > 0) structure.restrain(twist, direction, end, 1 / frame.torsion);
  });
}

Springs mounts_and_clamps(const Plate& plate) {
  const auto& sides = plate.mesh.sides;
  Springs springs{plate.laminate.mean};
  const auto at = [&](double x, double y) {
    return std::array{sides[0].values(Wave::sine, x), sides[1].values(Wave::sine, y)};
  };
  for (const Place& mount : plate.panel.frame.mounts) {
    if (mount[0] > sides[0].length() + kSamePlace || mount[1] > sides[1].length() + kSamePlace)
      continue;
    const int edge = plate.panel.frame_at(mount);
    const Side& across = sides[edge / 2];
    springs.points.emplace_back(at(mount[0], mount[1]))[edge / 2] =
        Eigen::VectorXd::Unit(across.slots(), across.waves() + edge % 2);
    springs.compliances.push_back(0);
  }
  for (const auto& [low, high, stiffness] : plate.panel.clamps) {
    std::array<Quadrature, 2> rules;
    for (const int d : {0, 1}) {
      const double end = std::min(high[d], sides[d].length());
      if (end > low[d] + kSamePlace)
        rules[d].add(low[d], end, std::min(sides[d].cells_between(low[d], end) + 1, 100));
    }
    for (size_t i = 0; i < rules[0].points.size(); ++i) {
      for (size_t j = 0; j < rules[1].points.size(); ++j) {
        springs.points.push_back(at(rules[0].points[i], rules[1].points[j]));
        springs.compliances.push_back(1 / (stiffness * rules[0].weights[i] * rules[1].weights[j]));
      }
    }
  }
  return springs;
}

// Calls visit(factor, strain, component). The deflections are summed first, and count as field 0.
void for_each_strain(const Plate& plate, const Eigen::VectorXd& shares, auto visit) {
  visit(2, plate.shear(plate.movement(0), 0), 2);
  for (const int d : {0, 1}) {
    visit(1, plate.stretch(plate.movement(0), d), d);
    for (int i = plate.laminate.deflections; i < shares.size(); ++i) {
      visit(shares[i], plate.stretch(plate.movement(i), d), d);
      visit(shares[i], plate.shear(plate.movement(i), d), 2);
    }
  }
}

}  // namespace

Movement Plate::movement(int index) const {
  const int core = index - laminate.deflections;
  if (core < 0) return {{index, index}, true};
  return {{laminate.shear_field(core, 0), laminate.shear_field(core, 1)}, false};
}

Strain Plate::stretch(const Movement& movement, int direction) const {
  return {movement.fields[direction],
          mesh.in(direction, movement.potential ? &Side::curvature : &Side::cosine_slope)};
}

Strain Plate::shear(const Movement& movement, int direction) const {
  return {movement.fields[direction],
          mesh.in(direction, movement.potential ? &Side::slope : &Side::value, &Side::slope)};
}

void Plate::add_strains(const Eigen::VectorXd& shares, const Eigen::VectorXd& fields,
                        Eigen::VectorXd& work, Strains& sums) const {
  const Index size = mesh.size();
  work.setZero();
  for (int i = 0; i < laminate.deflections; ++i) work += shares[i] * fields.segment(i * size, size);
  for_each_strain(*this, shares, [&](double factor, const Strain& strain, int c) {
    mesh.add(factor, strain.derivative,
             strain.field == 0 ? work.data() : &fields[strain.field * size], sums[c].data());
  });
}

void Plate::add_forces(const Eigen::VectorXd& shares, const Strains& stresses,
                       Eigen::VectorXd& work, Eigen::VectorXd& sums) const {
  const Index size = mesh.size();
  work.setZero();
  for_each_strain(*this, shares, [&](double factor, const Strain& strain, int c) {
    mesh.add_transposed(factor, strain.derivative, stresses[c].data(),
                        strain.field == 0 ? work.data() : &sums[strain.field * size]);
  });
  for (int i = 0; i < laminate.deflections; ++i) sums.segment(i * size, size) += shares[i] * work;
}

std::vector<std::pair<int, ArrayXd>> Plate::springs_of(int core) const {
  const Core& own = laminate.cores[core];
  const auto& [x, y] = mesh.sides;
  ArrayXd inside = ArrayXd::Zero(mesh.size()), squares = inside;
  for (Index i = 0; i < x.waves(); ++i) {
    inside.segment(i * y.slots(), y.waves()) = 1;
    squares.segment(i * y.slots(), y.waves()) =
        y.wavenumbers.square() + std::pow(x.wavenumbers[i], 2);
  }
  std::vector<std::pair<int, ArrayXd>> springs;
  for (const int direction : {0, 1})
    springs.emplace_back(laminate.shear_field(core, direction), own.shear * inside);
  if (own.squeeze >= 0) springs.emplace_back(own.squeeze, inside * own.squeeze_stiffness(squares));
  return springs;
}

Structure Plate::bending(double shift, const std::vector<double>& factors) const {
  Structure structure(mesh, laminate.fields());
  const int movements = static_cast<int>(laminate.along.rows());
  const Eigen::VectorXd& back = laminate.slices.back().deflection;
  const Derivative value = mesh.in(0, &Side::value);
  for (int a = 0; a < movements; ++a) {
    for (int b = 0; b < movements; ++b) {
      add_elasticity(*this, movement(a), movement(b), laminate.along(a, b), laminate.across(a, b),
                     structure);
      if (std::max(a, b) < laminate.deflections)
        structure.add(shift * laminate.mass(a, b) + panel.backing * back[a] * back[b], {a, value},
                      {b, value});
    }
    support(*this, movement(a), structure);
  }
  for (int core = 0; core < std::ssize(factors); ++core) {
    for (const auto& [field, springs] : springs_of(core))
      structure.add(factors[core] * springs, field, field);
  }
  add_frame(*this, shift, structure);
  structure.attach(mounts_and_clamps(*this));
  return structure;
}

Structure Plate::membrane(double shift) const {
  Structure structure(mesh, 2);
  add_elasticity(*this, kMembrane, kMembrane, laminate.membrane_along, laminate.membrane_across,
                 structure);
  for (const int field : {0, 1})
    structure.add(ArrayXd::Constant(mesh.size(), shift * laminate.areal_mass()), field, field);
  support(*this, kMembrane, structure);
  return structure;
}

void Plate::add_momenta(double factor, const double* speeds, double* sums) const {
  const Index size = mesh.size(), nx = mesh.sides[0].waves(), ny = mesh.sides[1].waves();
  const auto field = [&](auto* all, Index index) {
    return Rows<double>::Map(all + index * size, nx + 2, ny + 2);
  };
  for (int a = 0; a < laminate.deflections; ++a) {
    for (int b = 0; b < laminate.deflections; ++b) {
      field(sums, a).topLeftCorner(nx, ny) +=
          factor * laminate.mass(a, b) * field(speeds, b).topLeftCorner(nx, ny);
    }
  }
  for_each_edge(*this, [&](Edge edge, int direction, int end) {
    const auto line = [&](auto whole) {
      return direction == 0 ? whole.block(nx + end, 0, 1, ny) : whole.block(0, ny + end, nx, 1);
    };
    if (edge == Edge::frame)
      line(field(sums, 0)) += factor * panel.frame.mass * line(field(speeds, 0));
  });
}

}  // namespace hailpinn

#include "panel/structure.hpp"

#include <ranges>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "kernels/dense.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::VectorXd;
using Line = Eigen::Map<ArrayXd>;
using ConstLine = Eigen::Map<const ArrayXd>;

constexpr std::array kInside{-1, -1};

[[noreturn]] void fail() { throw Failure("the panel's stiffnesses differ too much to be solved"); }

}  // namespace

Structure::Structure(const Mesh& mesh, int fields)
    : mesh_(mesh),
      fields_(fields),
      size_(mesh.size()),
      blocks_(fields * (fields + 1) / 2, ArrayXd::Zero(size_)) {}

ArrayXd& Structure::block(int a, int b) {
  return blocks_[std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b)];
}

void Structure::add(double factor, const Strain& a, const Strain& b) {
  if (factor != 0) terms_.push_back({factor, a, b});
}

void Structure::add(const ArrayXd& factors, int a, int b) {
  if (a >= b) block(a, b) += factors;
}

void Structure::release(int field, int direction, int end, bool slides) {
  Family edge{field, kInside, 0, slides};
  edge.ends[direction] = end;
  for (size_t f = 0, count = families_.size(); f < count; ++f) {
    Family corner = families_[f];
    if (corner.field != field || corner.ends[direction] >= 0) continue;
    corner.ends[direction] = end;
    families_.push_back(corner);
  }
  families_.push_back(edge);
}

void Structure::restrain(const std::vector<std::pair<double, Strain>>& sum, int direction, int end,
                         double compliance) {
  Strain force{fields_ + forces_++, mesh_.in(direction, &Side::value)};
  (direction == 0 ? force.derivative.x : force.derivative.y) = &mesh_.sides[direction].trace[end];
  for (const auto& [factor, strain] : sum) {
    add(factor, force, strain);
    add(factor, strain, force);
  }
  families_.emplace_back(force.field, kInside, compliance).ends[direction] = end;
}

void Structure::attach(Springs springs) {
  const int count = static_cast<int>(springs.points.size());
  compliances_ = std::move(springs.compliances);
  spring_fields_ = std::move(springs.fields);
  springs_x_.resize(count, mesh_.rows());
  spring_work_ = springs_y_ = padded_zeros<double>(count, mesh_.columns());
  spring_field_ = padded_zeros<double>(mesh_.rows(), mesh_.columns());
  for (int q = 0; const auto& [x, y] : springs.points) {
    springs_x_.row(q) = x;
    springs_y_.row(q++).head(y.size()) = y;
  }
}

int Structure::boundary_size() const {
  int count = static_cast<int>(compliances_.size());
  for (const auto& [x, y] : families_ | std::views::transform(&Family::ends))
    count += (x < 0 ? mesh_.sides[0].waves() : 1) * (y < 0 ? mesh_.sides[1].waves() : 1);
  return count;
}

// By wave, what a term has between two families, or the inside.
void Structure::add_product(const Term& term, std::array<int, 2> a, std::array<int, 2> b,
                            double* sums) const {
  const Derivative &of_a = term.a.derivative, &of_b = term.b.derivative;
  const double *xa = of_a.x->profile(a[0]), *xb = of_b.x->profile(b[0]);
  const int nx = mesh_.sides[0].waves(), ny = mesh_.sides[1].waves();
  const ArrayXd y = ConstLine(of_a.y->profile(a[1]), ny) * ConstLine(of_b.y->profile(b[1]), ny);
  if (y.isZero(0)) return;
  for (int i = 0; i < nx; ++i, sums += ny + 2) {
    if (const double factor = term.factor * xa[i] * xb[i]; factor != 0)
      Line(sums, ny) += factor * y;
  }
}

Index Structure::slot(const Family& family, int i) const {
  const auto [x, y] = family.ends;
  return family.field * size_ + Index{x < 0 ? i : mesh_.sides[0].waves() + x} * mesh_.columns() +
         (y < 0 ? i : mesh_.sides[1].waves() + y);
}

// Goodnight's sweep, on all waves at once. The slots of end values get 0.
void Structure::invert_blocks() {
  for (const Term& term : terms_) {
    if (term.a.field < fields_ && term.a.field >= term.b.field)
      add_product(term, kInside, kInside, block(term.a.field, term.b.field).data());
  }
  ArrayXd inside = ArrayXd::Zero(size_);
  inside.reshaped(mesh_.columns(), mesh_.rows())
      .topLeftCorner(mesh_.columns() - 2, mesh_.rows() - 2) = 1;
  for (int p = 0; p < fields_; ++p) {
    if ((inside > 0 && !(block(p, p) > 0)).any()) fail();
    const ArrayXd inverse = (inside > 0).select(1 / block(p, p), 0);
    for (int a = 0; a < fields_; ++a) {
      for (int b = 0; b <= a; ++b) {
        if (a != p && b != p) block(a, b) -= block(a, p) * block(b, p) * inverse;
      }
    }
    for (int a = 0; a < fields_; ++a) block(a, p) *= inverse;
    block(p, p) = -inverse;
  }
  for (ArrayXd& each : blocks_) each = -each;
}

void Structure::tie(Family& family) {
  for (int field = 0; field < fields_; ++field) {
    ArrayXd sums = ArrayXd::Zero(size_);
    for (const Term& term : terms_) {
      if (term.a.field == family.field && term.b.field == field)
        add_product(term, family.ends, kInside, sums.data());
    }
    if (!sums.isZero(0)) family.ties.emplace_back(field, std::move(sums));
  }
}

// `response` is that of the inside to the ties of b.
void Structure::join(const Family& a, const Family& b, const VectorXd& response) {
  ArrayXd sums = ArrayXd::Zero(size_);
  for (const Term& term : terms_) {
    if (term.a.field == a.field && term.b.field == b.field)
      add_product(term, a.ends, b.ends, sums.data());
  }
  for (const auto& [field, ties] : a.ties)
    sums -= ties * ConstLine(&response[field * size_], size_);
  // A wave counts for that unknown of a family which has its number along the edge.
  const auto step = [&](int direction) {
    return (a.ends[direction] < 0) * schur_.cols() + (b.ends[direction] < 0);
  };
  const Index down = step(0), right = step(1), ny = mesh_.sides[1].waves();
  for (Index i = 0; i < mesh_.sides[0].waves(); ++i) {
    double* entries = &schur_(a.first, b.first) + i * down;
    const ConstLine line(&sums[i * (ny + 2)], ny);
    if (right == 0) *entries += line.sum();
    for (Index j = 0; right > 0 && j < ny; ++j) entries[j * right] += line[j];
  }
}

void Structure::join_springs() {
  VectorXd forces(inside_.size());
  for (int q = 0; q < std::ssize(compliances_); ++q) {
    forces.setZero();
    for (Index f = 0; f < spring_fields_.size(); ++f) {
      for (Index i = 0; i < mesh_.rows(); ++i) {
        forces.segment(f * size_ + i * mesh_.columns(), mesh_.columns()) =
            spring_fields_[f] * springs_x_(q, i) * springs_y_.row(q).head(mesh_.columns());
      }
    }
    solve_inside(forces.data(), inside_.data());
    gather(inside_.data(), forces.data());
    boundary_[first_spring_ + q] -= compliances_[q];
    schur_.col(first_spring_ + q) = boundary_;
  }
}

// The end values have a positive matrix, and the forces then a negative one.
void Structure::factorise() {
  invert_blocks();
  inside_.resize(fields_ * size_);
  std::ranges::stable_partition(families_,
                                [&](const Family& each) { return each.field < fields_; });
  for (Family& family : families_) {
    family.first = first_spring_;
    family.count = family.ends[0] < 0   ? mesh_.sides[0].waves()
                   : family.ends[1] < 0 ? mesh_.sides[1].waves()
                                        : 1;
    first_spring_ += family.count;
    if (family.field < fields_) values_ = first_spring_;
    tie(family);
  }
  const int size = boundary_size(), forces = size - values_;
  boundary_.resize(size);
  schur_ = padded_zeros<double>(size, size);
  VectorXd ties(inside_.size());
  for (const Family& b : families_) {
    check_interrupt();
    ties.setZero();
    for (const auto& [field, each] : b.ties) ties.segment(field * size_, size_) = each;
    solve_inside(ties.data(), inside_.data());
    for (const Family* a = families_.data(); a <= &b; ++a) join(*a, b, inside_);
    schur_.diagonal().segment(b.first, b.count).array() -= b.compliance;
    // Where two edges meet, a slide along either gives the corner the same shear strain.
    if (b.slides) schur_.diagonal().segment(b.first, b.count) *= 1 + 1e-9;
  }
  join_springs();
  if (!eliminate(schur_, values_, size)) fail();
  forces_schur_ = padded_zeros<double>(forces, forces);
  forces_schur_.leftCols(forces) = -schur_.block(values_, values_, forces, forces);
  // Two restraints that meet at a corner both hold it.
  forces_schur_.diagonal() *= 1 + 1e-9;
  if (!eliminate(forces_schur_, forces, forces)) fail();
  terms_ = {};
}

void Structure::solve_inside(const double* forces, double* x) {
  for (int a = 0; a < fields_; ++a, x += size_) {
    const auto part = [&](int b) { return block(a, b) * ConstLine(forces + b * size_, size_); };
    Line sums(x, size_);
    int b = 2 - fields_ % 2;
    b == 1 ? sums = part(0) : sums = part(0) + part(1);
    for (; b < fields_; b += 2) sums += part(b) + part(b + 1);
  }
}

// Sets boundary_ to the forces on it, less what the inside's displacements x take up.
void Structure::gather(const double* x, const double* forces) {
  const Index nx = mesh_.sides[0].waves(), ny = mesh_.sides[1].waves(), width = ny + 2;
  boundary_.setZero();
  for (const Family& family : families_) {
    double* own = &boundary_[family.first];
    for (int i = 0; family.field < fields_ && i < family.count; ++i)
      own[i] = forces[slot(family, i)];
    for (const auto& [field, ties] : family.ties) {
      for (Index i = 0; i < nx; ++i) {
        const auto products =
            ConstLine(&ties[i * width], ny) * ConstLine(x + field * size_ + i * width, ny);
        if (family.ends[1] < 0) {
          Line(own, ny) -= products;
        } else {
          own[family.ends[0] < 0 ? i : 0] -= products.sum();
        }
      }
    }
  }
  if (compliances_.empty()) return;
  spring_field_.setZero();
  for (Index f = 0; f < spring_fields_.size(); ++f)
    spring_field_.leftCols(width) +=
        spring_fields_[f] * Rows<double>::Map(x + f * size_, nx + 2, width);
  const int count = static_cast<int>(compliances_.size());
  multiply(as_is(springs_x_), spring_field_, count, mesh_.rows(), Write::set, spring_work_);
  for (int q = 0; q < count; ++q)
    boundary_[first_spring_ + q] = -spring_work_.row(q).dot(springs_y_.row(q));
}

// Takes what the boundary exerts off the forces on the inside.
void Structure::scatter(const double* boundary, double* forces) {
  const Index nx = mesh_.sides[0].waves(), ny = mesh_.sides[1].waves(), width = ny + 2;
  for (const Family& family : families_) {
    const double* own = boundary + family.first;
    for (const auto& [field, ties] : family.ties) {
      for (Index i = 0; i < nx; ++i) {
        Line line(forces + field * size_ + i * width, ny);
        if (family.ends[1] < 0) {
          line -= ConstLine(&ties[i * width], ny) * ConstLine(own, ny);
        } else {
          line -= ConstLine(&ties[i * width], ny) * own[family.ends[0] < 0 ? i : 0];
        }
      }
    }
  }
  if (compliances_.empty()) return;
  const int count = static_cast<int>(compliances_.size());
  for (int q = 0; q < count; ++q)
    spring_work_.row(q) = boundary[first_spring_ + q] * springs_y_.row(q);
  multiply(transposed(springs_x_), spring_work_, mesh_.rows(), count, Write::set, spring_field_);
  for (Index f = 0; f < spring_fields_.size(); ++f)
    Rows<double>::Map(forces + f * size_, nx + 2, width) -=
        spring_fields_[f] * spring_field_.leftCols(width);
}

void Structure::solve(VectorXd& x) {
  solve_inside(x.data(), inside_.data());
  if (const int size = static_cast<int>(boundary_.size()), forces = size - values_; size > 0) {
    gather(inside_.data(), x.data());
    double* all = boundary_.data();
    solve_forward(schur_, values_, size, all);
    boundary_.tail(forces) *= -1;
    solve_forward(forces_schur_, forces, forces, all + values_);
    solve_back(forces_schur_, forces, forces, all + values_);
    solve_back(schur_, values_, size, all);
    scatter(all, x.data());
    solve_inside(x.data(), inside_.data());
    for (const Family& family : families_) {
      for (int i = 0; family.field < fields_ && i < family.count; ++i)
        inside_[slot(family, i)] = all[family.first + i];
    }
  }
  x.swap(inside_);
}

}  // namespace hailpinn

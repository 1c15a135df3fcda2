#pragma once

// The linear equations of some fields on a mesh, and their solution. Inside the panel they fall
// apart into a small block for each wave. What joins the waves is on the boundary: end values, and
// the forces of restraints and springs. Those are solved for in one dense Schur complement, which a
// simply supported panel does without.

#include "panel/mesh.hpp"

namespace hailpinn {

struct Strain {
  int field;
  Derivative derivative;
};

// Springs at points, on a weighted sum of the first fields.
struct Springs {
  Eigen::VectorXd fields;
  std::vector<std::array<Eigen::VectorXd, 2>> points;  // by slot of each side
  std::vector<double> compliances;
};

class Structure {
 public:
  // It refers to the mesh.
  Structure(const Mesh& mesh, int fields);

  // Adds factor a' b to the matrix, which must come out symmetric.
  void add(double factor, const Strain& a, const Strain& b);
  // The same by wave, for the values of two fields.
  void add(const Eigen::ArrayXd& factors, int a, int b);
  // Lets a field of sines in that direction have values at an end. It `slides` if it is a
  // movement along that edge.
  void release(int field, int direction, int end, bool slides);
  // Holds a sum of strains of cosines in that direction at an end, by a spring along the edge.
  void restrain(const std::vector<std::pair<double, Strain>>& sum, int direction, int end,
                double compliance);
  void attach(Springs springs);

  [[nodiscard]] int boundary_size() const;
  // Throws Failure if the matrix is not positive.
  void factorise();
  // From forces to the fields, one after the other.
  void solve(Eigen::VectorXd& x);

 private:
  struct Term {
    double factor;
    Strain a, b;
  };
  // Unknowns of the boundary: a line of them along an edge, or one at a corner.
  struct Family {
    int field;                // from fields_ on, the force of a restraint
    std::array<int, 2> ends;  // by direction; -1 for all of its waves
    double compliance = 0;
    bool slides = false;
    int first = 0, count = 0;
    std::vector<std::pair<int, Eigen::ArrayXd>> ties;  // by wave, to the fields that it meets
  };

  [[nodiscard]] Eigen::ArrayXd& block(int a, int b);
  void add_product(const Term& term, std::array<int, 2> a, std::array<int, 2> b,
                   double* sums) const;
  [[nodiscard]] Eigen::Index slot(const Family& family, int i) const;
  void invert_blocks();
  void tie(Family& family);
  void join(const Family& a, const Family& b, const Eigen::VectorXd& response);
  void join_springs();
  void solve_inside(const double* forces, double* x);
  void gather(const double* x, const double* forces);
  void scatter(const double* boundary, double* forces);

  const Mesh& mesh_;
  int fields_, forces_ = 0;
  Eigen::Index size_;  // of a field
  std::vector<Term> terms_;
  std::vector<Eigen::ArrayXd> blocks_;  // the lower triangle, and then that of the inverse
  std::vector<Family> families_;        // the end values first
  std::vector<double> compliances_;     // of the springs, which come last
  Eigen::VectorXd spring_fields_;
  Rows<double> springs_x_, springs_y_, spring_work_, spring_field_;

  int values_ = 0, first_spring_ = 0;
  Rows<double> schur_, forces_schur_;
  Eigen::VectorXd inside_, boundary_;
};

}  // namespace hailpinn

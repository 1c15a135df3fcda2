#include "physics/trajectory.hpp"

#include <memory>

namespace hailpinn {

State between(const Node& from, const Node& to, double t) {
  const double h = to.t - from.t, x = (t - from.t) / h;
  const State &a = from.state, &b = to.state;
  // What a parabola from the left node misses at the right one, in u, h v and h^2 a.
  const double du = b.u - a.u - h * (a.v + h * from.a / 2);
  const double dv = h * (b.v - a.v - h * from.a), da = h * h * (to.a - from.a);
  const double c3 = 10 * du - 4 * dv + da / 2, c4 = -15 * du + 7 * dv - da;
  const double c5 = 6 * du - 3 * dv + da / 2;
  return {a.u + x * (h * a.v + x * (h * h * from.a / 2 + x * (c3 + x * (c4 + x * c5)))),
          a.v + x * (h * from.a + x * (3 * c3 + x * (4 * c4 + x * 5 * c5)) / h),
          cubic_between({a.z, from.z_rate}, {b.z, to.z_rate}, h, x)};
}

Path interpolate(std::vector<Node> nodes) {
  Path path;
  path.knots.resize(nodes.size());
  std::ranges::transform(nodes, path.knots.begin(), &Node::t);
  // Times mostly come in order, so the last step and the next are tried before a search.
  path.at = [all = std::make_shared<const std::vector<Node>>(std::move(nodes)),
             step = size_t{1}](double t) mutable {
    const std::vector<Node>& line = *all;
    if (t >= line[step].t && step + 1 < line.size()) ++step;
    if (!(t >= line[step - 1].t && t < line[step].t)) {
      step = std::ranges::upper_bound(line.begin() + 1, line.end() - 1, t, {}, &Node::t) -
             line.begin();
    }
    return between(line[step - 1], line[step], t);
  };
  return path;
}

}  // namespace hailpinn

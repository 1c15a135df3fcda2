#include "campaign/work.hpp"
#include "store/bytes.hpp"

namespace hailpinn {

void serialize(auto& archive, Sequel& x, unsigned) { members(archive, x.parts, x.state); }
void serialize(auto& archive, Assignment& x, unsigned) {
  members(archive, x.items, x.keys, x.parent, x.state, x.seconds, x.together);
}
void serialize(auto& archive, PackedRun& x, unsigned) {
  members(archive, x.run, x.status, x.message, x.seconds, x.bytes);
}
void serialize(auto& archive, Report::Run& x, unsigned) {
  members(archive, x.packed, x.sequel, x.checkpointed);
}
void serialize(auto& archive, Report& x, unsigned) {
  members(archive, x.items, x.parent, x.runs, x.parts, x.seconds, x.overran, x.stopped, x.error);
}

std::string encode(const Assignment& assignment) { return to_bytes(assignment); }
std::string encode(const Report& report) { return to_bytes(report); }
Assignment decode_assignment(std::string bytes) { return from_bytes<Assignment>(std::move(bytes)); }
Report decode_report(std::string bytes) { return from_bytes<Report>(std::move(bytes)); }

}  // namespace hailpinn

// Any bytes, as a lab file, must give a sound record or an InputError.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>

#include "base/error.hpp"
#include "records/formats.hpp"
#include "records/number_list.hpp"
#include "records/record_source.hpp"

namespace hailpinn {
namespace {

void may_refuse(auto read) try {
  read();
} catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
}

void check_times(const std::vector<double>& times, size_t values) {
  if (times.size() != values ||
      std::ranges::adjacent_find(times, std::greater_equal()) != times.end() ||
      !std::ranges::all_of(times, [](double t) { return std::isfinite(t); }))
    throw std::logic_error("the times of a record must be finite and increase, one for each value");
}

// Left alone, the fuzzer would drift to text, where new branches are easiest to find.
bool is_wanted(std::string_view bytes) {
  static const char* const wanted = std::getenv("HAILPINN_FUZZ_READER");
  // In the order of Format.
  constexpr std::array<std::string_view, 7> kNames = {"text", "uff",  "hdf5", "matlab",
                                                      "xlsx", "gzip", "other"};
  return !wanted || kNames[static_cast<size_t>(records::format_of(bytes))] == wanted;
}

void read_in_every_way(const std::filesystem::path& file) {
  may_refuse([&] {
    const Table table = read_table(file);
    describe(table);
    for (const RecordSource& source :
         {RecordSource{}, RecordSource{.signals = {SignalSource{"2"}}, .load = SignalSource{"3"}},
          RecordSource{.rate = 100, .signals = {SignalSource{"1", 1}}, .rows = {{1, 4}}}}) {
      may_refuse([&] {
        for (const Record& record : read_records(table, source)) {
          for (const Signal& signal : record.signals)
            check_times(record.time, signal.values.size());
        }
      });
    }
    const Series series = read_series(table, {}, {});
    check_times(series.time, series.values.size());
  });
  may_refuse([&] { read_number_list(file, Listed::times, [](std::span<const double>) {}); });
}

}  // namespace
}  // namespace hailpinn

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!hailpinn::is_wanted(bytes)) return -1;
  const char* const file = "fuzzed-record";
  std::filesystem::remove(file);  // HDF5 must not take it for a file that it has seen
  std::ofstream(file, std::ios::binary) << bytes;
  hailpinn::read_in_every_way(file);
  return 0;
}

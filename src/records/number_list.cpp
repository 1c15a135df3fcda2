#include "records/number_list.hpp"

#include <cmath>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"
#include "records/columns.hpp"
#include "records/formats.hpp"

namespace hailpinn {
namespace {

using namespace records;

std::vector<double> numbers_of(const Table& table, Quantity quantity) {
  std::vector<const Column*> all;
  for (const Column& column : table.columns) {
    if (column.has_numbers() && !column.stamped) all.push_back(&column);
  }
  std::vector<const Column*> chosen = all;
  if (all.size() > 1 && (table.rows() > 1 || table.columns[0].name != "1")) {
    std::erase_if(chosen, [&](const Column* column) {
      return evident_quantity(*column) != quantity &&
             !(quantity == Quantity::velocity && lower(column->stem) == "v0");
    });
    if (chosen.size() != 1) chosen.clear();
  }
  if (chosen.empty()) {
    refuse(table.path, 0, "it must have one column, or one called {}; {}",
           quantity == Quantity::time ? "t" : "v0", list_columns(table));
  }
  std::vector<double> numbers;
  for (const Column* column : chosen) {
    if (!column->fault.empty()) throw InputError(column->fault);
    const auto unit = parse_unit(column->unit);
    if (!unit || (unit->quantity != quantity && unit->quantity != Quantity::none))
      refuse(table.path, 0, "\"{}\" is not a known unit of {}", column->unit, name_of(quantity));
    for (const double value : column->values) {
      if (!std::isnan(value)) numbers.push_back(value * unit->factor);
    }
  }
  return numbers;
}

// Reads each piece as a file of its own, under the header of the first. False if one would not read
// alone, with `count` items passed on so far.
bool try_pieces(const std::filesystem::path& path, const TableSink& sink, size_t& count) {
  constexpr size_t kPieceBytes = 1 << 18;
  if (std::error_code ignored; !is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string header, piece, line(kMostLineBytes + 2, '\0');
  while (file) {
    piece = header;
    while (piece.size() < header.size() + kPieceBytes &&
           file.getline(line.data(), std::ssize(line)))
      piece.append(line.data(), file.gcount() - (file.eof() ? 0 : 1)) += '\n';
    if (file.fail() && !file.eof()) return false;  // the line is too long
    if (piece.size() == header.size() && count > 0) break;
    if (piece.starts_with("\xEF\xBB\xBF")) piece.erase(0, 3);
    try {
      if (is_hdf5(piece) || is_uff(piece)) return false;
      const Table table = read_delimited(path, piece);
      if (!table.later.empty()) return false;
      size_t end = 0;
      for (size_t row = 1; row < table.lines[0]; ++row) end = piece.find('\n', end) + 1;
      if (count == 0) header = piece.substr(0, end);
      count += sink(table, 0);
    } catch (const InputError&) {
      return false;
    }
  }
  return count > 0;
}

}  // namespace

void read_in_pieces(const std::filesystem::path& path, const TableSink& sink) {
  size_t count = 0;
  // The whole file settles what a piece left open, or gives the error its true line.
  if (try_pieces(path, sink, count)) return;
  const Table table = read_table(path);
  if (!table.later.empty())
    throw InputError(table.later[0].place(0) + ": a second segment begins here; a list has one");
  sink(table, count);
}

void read_number_list(const std::filesystem::path& path, Listed kind, const NumberSink& sink) {
  const Quantity quantity = kind == Listed::speeds ? Quantity::velocity : Quantity::time;
  read_in_pieces(path, [&](const Table& table, size_t done) {
    const std::vector<double> numbers = numbers_of(table, quantity);
    sink(std::span(numbers).subspan(std::min(done, numbers.size())));
    return numbers.size();
  });
}

}  // namespace hailpinn

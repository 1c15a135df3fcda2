#include "predict/law_set.hpp"

#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "records/cells.hpp"
#include "records/number_list.hpp"
#include "records/units.hpp"
#include "saved/law_arrays.hpp"
#include "store/results_file.hpp"

namespace hailpinn {
namespace {

// Coefficients and speeds by row. Throws InputError for anything else.
struct LawTable {
  std::vector<std::pair<Term, const Column*>> terms;
  const Column* speeds = nullptr;
  double to_si = 1;

  explicit LawTable(const Table& table) {
    std::set<std::string> seen;
    for (const Column& column : table.columns) {
      if (column.name.empty() && !column.has_numbers()) continue;
      const std::string name = lower(find_term(lower(column.name)) < 0 ? column.stem : column.name);
      if (!seen.insert(name).second) records::refuse(table.path, 0, "it has two columns {}", name);
      name == "v0" ? take_speeds(table, column) : take_term(table, column, name);
      if (!column.fault.empty()) throw InputError(column.fault);
      const auto bad = std::ranges::find_if(column.values, [&](double value) {
        return !std::isfinite(value) || (&column == speeds && value <= 0);
      });
      if (bad == column.values.end()) continue;
      throw InputError(formatted("{}: {} must be a number{}",
                                 table.place(bad - column.values.begin()), name,
                                 &column == speeds ? " above 0" : ""));
    }
  }

  void take_speeds(const Table& table, const Column& column) {
    using records::Quantity;
    const auto unit = records::parse_unit(column.unit);
    if (!unit || (unit->quantity != Quantity::velocity && unit->quantity != Quantity::none))
      records::refuse(table.path, 0, "\"{}\" is not a known unit of speed", column.unit);
    speeds = &column;
    to_si = unit->factor;
  }

  void take_term(const Table& table, const Column& column, const std::string& name) {
    const Term term = find_term(name);
    if (term < 0 || is_learned(term)) {
      records::refuse(
          table.path, 0,
          "the column \"{}\" is neither v0 nor a term, such as u, u2, u3, u4, hertz or v",
          column.name);
    }
    if (name != lower(column.name) && column.unit != kTerms[term].units) {
      records::refuse(table.path, 0, "{} must be in {}, not {}", name, kTerms[term].units,
                      column.unit);
    }
    terms.emplace_back(term, &column);
  }
};

}  // namespace

void LawSet::use_table(const std::filesystem::path& file, double scale) {
  each = [file, scale, common = base.system.law](const Sink& sink) {
    Law law = common;
    int64_t number = 0;
    read_in_pieces(file, [&](const Table& table, size_t done) {
      const LawTable columns(table);
      for (size_t row = done; row < table.rows(); ++row) {
        for (const auto& [term, column] : columns.terms)
          law.coefficients[term] = column->values[row] * scale;
        sink(number++, law, columns.speeds ? columns.speeds->values[row] * columns.to_si : NAN);
      }
      return table.rows();
    });
  };
  each([&](int64_t, const Law&, double v0) { own_speeds = !std::isnan(v0); });
}

void LawSet::use_replicates(const std::filesystem::path& file, std::optional<int64_t> wanted,
                            double scale) {
  const int64_t run = runs_with_law(file, wanted)[0];
  const std::vector<std::string> names = read_labels(file, "bootstrap/term");
  const Array all = names.empty() ? Array{} : read_group(file, "bootstrap", run)["coefficient"];
  if (all.values.empty() || all.axes.size() != 2 || all.axes[1].size > names.size())
    records::refuse(file, 0, "run {} has no replicates; identify with uncertainty.bootstrap", run);
  if (base.system.law.network)
    throw InputError(file.string() + ": the replicates of a learned law are not saved");
  // The axis has the terms of all runs. One that was typed in is no longer among the measured.
  std::vector<std::pair<Term, size_t>> columns;
  for (size_t j = 0; j < all.axes[1].size; ++j) {
    const Term term = find_term(names[j]);
    if (std::ranges::count(base.terms, term) > 0) columns.emplace_back(term, j);
  }
  if (columns.empty()) return;
  each = [all, columns, scale, common = base.system.law](const Sink& sink) {
    Law law = common;
    for (size_t i = 0; i < all.axes[0].size; ++i) {
      const double* row = &all.values[i * all.axes[1].size];
      if (std::isnan(row[columns[0].second])) continue;  // its fit failed
      for (const auto& [term, j] : columns) law.coefficients[term] = row[j] * scale;
      sink(static_cast<int64_t>(i), law, NAN);
    }
  };
}

}  // namespace hailpinn

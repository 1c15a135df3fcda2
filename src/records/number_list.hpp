#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "records/table.hpp"

namespace hailpinn {

// Takes what a table holds past its first `done` items, and returns how many it holds in all. If
// it throws InputError, it must have taken none.
using TableSink = std::function<size_t(const Table& table, size_t done)>;

// Passes a file on as tables of a few thousand rows, so that memory does not grow with it.
void read_in_pieces(const std::filesystem::path& path, const TableSink& sink);

enum class Listed { speeds, times };
using NumberSink = std::function<void(std::span<const double>)>;

// Passes on, in SI and in batches, the file's only column, its one evident column of that kind, or
// its only row. Text is read piece by piece, so memory does not grow with the file.
void read_number_list(const std::filesystem::path& path, Listed kind, const NumberSink& sink);

}  // namespace hailpinn

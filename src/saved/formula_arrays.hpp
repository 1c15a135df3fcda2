#pragma once

// A typed law in /law. Its expressions and the names of its parameters are the labels of two axes.

#include <filesystem>
#include <map>

#include "physics/system.hpp"
#include "store/result.hpp"

namespace hailpinn {

void add_formula(Result& result, const System& system);
// From the arrays of one run's /law, if they have one. Throws InputError.
void read_formula(const std::filesystem::path& file, std::map<std::string, Array>& law,
                  System& system);

// A typed law as the labels of an axis, and the way back. With no lines, the system stays as it is.
std::vector<std::string> lines_of(const Formula& formula);
void compile_lines(const std::filesystem::path& file, std::span<const std::string> lines,
                   const std::map<std::string, double>& values, System& system);

}  // namespace hailpinn

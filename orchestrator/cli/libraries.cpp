// The commands coverage and stub.

#include "build/coverage.hpp"
#include "build/stand_ins.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace orchestrate::cli {
namespace {

const char* status_word(CoveredDeclaration::Status status) {
  switch (status) {
  case CoveredDeclaration::Status::pythonic: return "pythonic";
  case CoveredDeclaration::Status::raw: return "raw";
  case CoveredDeclaration::Status::skipped: return "skipped";
  }
  return "";
}

json json_of(const Coverage& coverage) {
  json declarations = json::array();
  for (const auto& declaration : coverage.declarations) {
    declarations.push_back({{"kind", declaration.kind},
                            {"c_name", declaration.c_name},
                            {"name", declaration.python_name ? json(*declaration.python_name) : json()},
                            {"status", status_word(declaration.status)},
                            {"reason", declaration.reason}});
  }
  const Coverage::FunctionCounts& counts = coverage.functions;
  return {{"library", coverage.library},
          {"cuda", coverage.major},
          {"functions", {{"pythonic", counts.pythonic}, {"raw", counts.raw}, {"skipped", counts.skipped}}},
          {"declarations", declarations},
          {"unused_rules", coverage.unused_rules},
          {"api", coverage.description}};
}

void print_coverage(const Coverage& coverage, const CoverageOptions& options) {
  fmt::print("{} for CUDA {}: {} functions are Pythonic, {} raw, {} skipped\n", coverage.library, coverage.major,
             coverage.functions.pythonic, coverage.functions.raw, coverage.functions.skipped);
  std::vector<Strings> rows;
  for (const auto& declaration : coverage.declarations) {
    if (options.list_all || declaration.needs_attention) {
      // The empty column indents the table.
      rows.push_back({"", status_word(declaration.status), declaration.kind, declaration.c_name, declaration.reason});
    }
  }
  print_table(rows);
}

json json_of(const StandIn& stand_in) {
  return {{"library", stand_in.library},
          {"cuda", stand_in.major},
          {"path", stand_in.path},
          {"variable", stand_in.variable}};
}

} // namespace

int coverage(const CommonOptions& common, const CoverageOptions& options) {
  const std::vector<Coverage> libraries = measure_coverage(common.project(), options.libraries);
  if (common.json) {
    json listed = json::array();
    for (const auto& library : libraries) {
      listed.push_back(json_of(library));
    }
    print_json({{"libraries", listed}});
  } else {
    for (const auto& library : libraries) {
      print_coverage(library, options);
    }
  }
  return 0;
}

int stand_ins(const CommonOptions& common, const StandInOptions& options) {
  const std::vector<StandIn> written = write_stand_ins(common.project(), options.libraries, options.folder);
  if (common.json) {
    json listed = json::array();
    for (const auto& stand_in : written) {
      listed.push_back(json_of(stand_in));
    }
    print_json({{"stand_ins", listed}});
  } else {
    for (const auto& stand_in : written) {
      fmt::print("{}={}\n", stand_in.variable, display_command({stand_in.path}));
    }
  }
  return 0;
}

} // namespace orchestrate::cli
